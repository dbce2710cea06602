// Package identity holds a person's Ed25519 key and the signatures made with it.
package identity

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"specdeck/core/disk"
)

const (
	keyFile    = "ed25519.pem"
	maxKeyFile = 1 << 20
)

// Purpose is mixed into every signature, so that one made for one use is void for any other.
type Purpose string

// What gets signed.
const (
	ForRun     Purpose = "specdeck run"
	ForRequest Purpose = "specdeck request"
	ForAudit   Purpose = "specdeck audit head"
)

// Key signs for one person.
type Key struct {
	private ed25519.PrivateKey
	public  []byte // SPKI DER
}

// Seal is a signature with the public key that is said to have made it.
type Seal struct {
	PublicKey []byte `json:"publicKey"`
	Signature []byte `json:"signature"`
}

// Load reads the key in dir. The error wraps fs.ErrNotExist if there is none.
func Load(dir string) (*Key, error) {
	path := filepath.Join(dir, keyFile)
	text, err := disk.ReadText(os.DirFS(dir), keyFile, maxKeyFile)
	if target, linkErr := os.Readlink(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("your signing key, %s, is a link to %s, which is not there: bring that back, or delete the link to get a new key", path, target)
	}
	if err != nil {
		return nil, fmt.Errorf("your signing key, %s, cannot be read: mend its owner or its permissions (%w)", path, err)
	}
	if block, _ := pem.Decode([]byte(text)); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if private, ok := parsed.(ed25519.PrivateKey); ok {
			public, err := x509.MarshalPKIXPublicKey(private.Public())
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", path, err)
			}
			return &Key{private: private, public: public}, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Ed25519 key in PKCS #8 form: restore it, or move it away to get a new one", path)
}

// Exposed returns the path of the key in dir if other users may read it. Windows has no modes to tell.
func Exposed(dir string) string {
	path := filepath.Join(dir, keyFile)
	key, err := os.Stat(path)
	folder, folderErr := os.Stat(dir)
	if runtime.GOOS == "windows" || err != nil || folderErr != nil || key.Mode()&0o044 == 0 || folder.Mode()&0o011 == 0 {
		return ""
	}
	return path
}

// LoadOrCreate reads the key in dir, and makes one if there is none.
func LoadOrCreate(dir string) (*Key, error) {
	if key, err := Load(dir); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := create(dir); err != nil {
		return nil, fmt.Errorf("create a signing key in %s: %w", dir, err)
	}
	return Load(dir)
}

func create(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Two first commands at once must end up with the same key.
	path := filepath.Join(dir, keyFile)
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	_, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return err
	}
	return disk.Replace(path, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600)
}

// ID names the key in rosters and audit entries.
func (k *Key) ID() string { return Seal{PublicKey: k.public}.KeyID() }

// Seal signs payload for one purpose.
func (k *Key) Seal(purpose Purpose, payload []byte) Seal {
	return Seal{PublicKey: k.public, Signature: ed25519.Sign(k.private, purpose.bind(payload))}
}

// KeyID names the key that the seal claims. Only Holds shows that the claim is true.
func (s Seal) KeyID() string {
	sum := sha256.Sum256(s.PublicKey)
	return hex.EncodeToString(sum[:16])
}

// Holds reports whether the seal's key signed exactly this payload for this purpose.
func (s Seal) Holds(purpose Purpose, payload []byte) bool {
	parsed, _ := x509.ParsePKIXPublicKey(s.PublicKey)
	public, ok := parsed.(ed25519.PublicKey)
	return ok && ed25519.Verify(public, purpose.bind(payload), s.Signature)
}

func (p Purpose) bind(payload []byte) []byte {
	return append([]byte(p+"\x00"), payload...)
}
