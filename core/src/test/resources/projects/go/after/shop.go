package shop

import "github.com/google/uuid"

// Label names nothing.
func Label() string { return uuid.Nil.String()[:2] }

var withFixMarker = "!"

// Shout adds a mark.
func Shout() string { return Label() + withFixMarker }
