package credentials

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	authorityFolder = "ca"
	lifetime        = 10 * 365 * 24 * time.Hour
	clockSkew       = time.Hour
)

// folder is a directory that is yet to be written.
type folder struct {
	name  string
	files map[string][]byte
}

// Write makes a new authority in dir/ca and a folder for each role beside it, all for their owner's eyes only. Only
// dir/node has the gossip key. If one of the four exists, Write leaves nothing behind and its error is fs.ErrExist.
func Write(dir string) error {
	folders, err := generate()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for i, f := range folders {
		if err := f.write(dir); err != nil {
			for _, written := range folders[:i] {
				err = errors.Join(err, os.RemoveAll(filepath.Join(dir, written.name)))
			}
			return err
		}
	}
	return nil
}

// write makes the whole folder or none of it.
func (f folder) write(parent string) error {
	dir := filepath.Join(parent, f.name)
	if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: %w; credentials are never overwritten, so name a new directory", dir, fs.ErrExist)
	} else if err != nil {
		return err
	}
	for name, data := range f.files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
	}
	return nil
}

func generate() ([]folder, error) {
	// The random part tells two clusters' authorities apart, in a bundle and in errors.
	authority, err := issue(&x509.Certificate{
		Subject:               pkix.Name{CommonName: "hopnet CA " + rand.Text()[:8]},
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		MaxPathLenZero:        true,
		BasicConstraintsValid: true,
	}, nil)
	if err != nil {
		return nil, err
	}
	folders := []folder{{authorityFolder, authority.files}}
	for _, role := range roles {
		leaf, err := issue(template(role), authority)
		if err != nil {
			return nil, err
		}
		leaf.files[authorityFile] = authority.files[certificateFile]
		if role == Node {
			key := make([]byte, gossipKeySize)
			rand.Read(key)
			leaf.files[gossipFile] = []byte(base64.StdEncoding.EncodeToString(key) + "\n")
		}
		folders = append(folders, folder{string(role), leaf.files})
	}
	return folders, nil
}

func template(role Role) *x509.Certificate {
	certificate := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "hopnet " + string(role), OrganizationalUnit: []string{string(role)}},
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           role.usages(),
		BasicConstraintsValid: true,
	}
	if name := role.dnsName(); name != "" {
		certificate.DNSNames = []string{name}
	}
	return certificate
}

// identity is a certificate with its key, both parsed and as PEM files.
type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	files       map[string][]byte
}

// issue gives the template a new key and has the signer sign it. With a nil signer it signs itself.
func issue(template *x509.Certificate, signer *identity) (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if signer == nil {
		signer = &identity{certificate: template, key: key}
	}
	now := time.Now()
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), now.Add(lifetime)
	der, err := x509.CreateCertificate(rand.Reader, template, signer.certificate, key.Public(), signer.key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return &identity{certificate, key, map[string][]byte{
		certificateFile: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		keyFile:         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}}, nil
}
