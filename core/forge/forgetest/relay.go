package forgetest

import (
	"io"
	"net"
	"testing"
)

// relayTo returns a loopback address that leads to a Unix socket. A port that was only found free could be taken before its server is up.
func relayTo(tb testing.TB, socket string) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, socket)
		}
	}()
	return listener.Addr().String()
}

func relay(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
