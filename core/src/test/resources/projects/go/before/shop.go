package shop

import "github.com/google/uuid"

// Label names nothing.
func Label() string { return uuid.Nil.String()[:2] }
