package parser

import (
	"errors"

	"github.com/joinsql/joinsql/internal/sqlerr"
	"github.com/joinsql/joinsql/types"
)

// ParseTypeOrSchema reads a type, or a list of columns as a STRUCT. It is for
// text in a string literal, so its errors have no place of their own.
func ParseTypeOrSchema(text string) (types.Type, error) {
	if t, err := ParseType(text); err == nil {
		return t, nil
	}
	fields, err := ParseSchema(text)
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		err = e.Class.New("in the schema %s: %s", types.StringValue(text).Abridged(), e.Message)
	}
	return types.Struct(fields...), err
}
