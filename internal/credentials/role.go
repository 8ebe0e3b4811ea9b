package credentials

import "crypto/x509"

// Role says what the holder of a certificate may do. The zero Role may do nothing.
type Role string

// The roles. Each is also the organisational unit (OU) of its certificate's subject, and the name of its folder.
const (
	Node   Role = "node"   // a node or the coordinator: serves, and speaks the node protocol
	Client Role = "client" // uses the whole public API
	Reader Role = "reader" // uses the public API, but cannot change or delete a net
)

var roles = []Role{Node, Client, Reader}

// RoleOf returns the role of a certificate that the caller has verified, or zero if it names no role or several.
func RoleOf(certificate *x509.Certificate) Role {
	var found Role
	for _, unit := range certificate.Subject.OrganizationalUnit {
		switch role := Role(unit); role {
		case Node, Client, Reader:
			if found != "" && found != role {
				return ""
			}
			found = role
		}
	}
	return found
}

// usages lists the ends of a connection that the role may take.
func (r Role) usages() []x509.ExtKeyUsage {
	if r == Node {
		return []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth}
	}
	return []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
}

// dnsName is the name that the role's certificate carries, if any.
func (r Role) dnsName() string {
	if r == Node {
		return ServerName
	}
	return ""
}
