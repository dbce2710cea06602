package parallel_test

import (
	"fmt"
	"strings"
	"testing"

	"specdeck/core/parallel"
)

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "at 7") || !strings.Contains(cause, "parallel_test.go") {
			t.Errorf("got %s, want the panic with the worker's stack", cause)
		}
	}()
	parallel.Each(20, func(i int) {
		if i == 7 {
			panic("at 7")
		}
	})
}
