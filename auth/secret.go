package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io/fs"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

const (
	secretBytes = 32
	// tokenPrefix lets a secret scanner recognize a token that leaked.
	tokenPrefix = "tabwire_"

	localTokenFile    = "local.token"
	pairingSecretFile = "pairing.secret"
)

// NewSecret returns 256 random bits as text.
func NewSecret() string {
	var secret [secretBytes]byte
	_, _ = rand.Read(secret[:]) // It never fails.
	return base64.RawURLEncoding.EncodeToString(secret[:])
}

// Hash is the form in which the broker keeps a secret. Secrets are random, so no salt or stretching would add anything.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// SameSecret compares in constant time. An empty secret matches nothing.
func SameSecret(a, b string) bool {
	return a != "" && subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1
}

func isSecret(text string) bool {
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	return err == nil && len(decoded) == secretBytes
}

func isToken(text string) bool {
	secret, found := strings.CutPrefix(text, tokenPrefix)
	return found && isSecret(secret)
}

// isHash excepts the hash of nothing, so that no entry can ever admit an empty secret.
func isHash(text string) bool {
	sum, err := hex.DecodeString(text)
	return err == nil && len(sum) == sha256.Size && hex.EncodeToString(sum) == text && text != Hash("")
}

// readSecret reads a file that holds one secret. For a missing file the error matches fs.ErrNotExist.
func readSecret(h home.Home, name string, isWhole func(string) bool, hint string) (string, error) {
	content, err := h.ReadSecret(name)
	if err != nil {
		return "", err
	}
	secret := strings.TrimSpace(string(content))
	if !isWhole(secret) {
		return "", fault.New(fault.InvalidFile, "%s is damaged: it is empty, cut short or changed", h.Path(name)).WithHint("%s", hint)
	}
	return secret, nil
}

// LocalToken reads the token of the owner `local`. It is empty in a home where no broker has run.
func LocalToken(h home.Home) (string, error) {
	token, err := readSecret(h, localTokenFile, isToken, "End the broker, whose process id is in running.json beside it. Its next start makes a new token.")
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return token, err
}

// ReadPairingSecret reads what the broker and its extension know each other by. For a missing file the error matches fs.ErrNotExist.
func ReadPairingSecret(h home.Home) (string, error) {
	return readSecret(h, pairingSecretFile, isSecret,
		"Delete it, and run `tabwire stop` and `tabwire setup`. An extension from a store then needs `tabwire pair` again.")
}

// KeepPairingSecret is ReadPairingSecret that makes the secret the first time.
func KeepPairingSecret(h home.Home) (string, error) {
	secret, err := ReadPairingSecret(h)
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	secret = NewSecret()
	return secret, h.WriteFile(pairingSecretFile, []byte(secret+"\n"))
}
