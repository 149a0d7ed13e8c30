package ast

import (
	"reflect"
	"slices"
	"strings"

	"github.com/joinsql/joinsql/types"
)

// Same reports whether two nodes were written alike, apart from their places and the case of names.
func Same(a, b Node) bool { return same(reflect.ValueOf(a), reflect.ValueOf(b)) }

func same(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch x := a.Interface().(type) {
	case At:
		return true
	case Ident:
		return strings.EqualFold(x.Name, b.Interface().(Ident).Name)
	case Name:
		return slices.EqualFunc(x.Parts, b.Interface().(Name).Parts, strings.EqualFold)
	case types.Value:
		return x.Identical(b.Interface().(types.Value))
	}
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return same(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Len() == b.Len() && sameParts(a.Len(), a.Index, b.Index)
	case reflect.Struct:
		return sameParts(a.NumField(), a.Field, b.Field)
	}
	return a.Equal(b)
}

func sameParts(n int, a, b func(int) reflect.Value) bool {
	for i := range n {
		if !same(a(i), b(i)) {
			return false
		}
	}
	return true
}
