package vector

import (
	"encoding/binary"
	"math"

	"github.com/joinsql/joinsql/types"
)

const hiveSeed = 104729

// HiveV1Hash is SparkHash for the buckets of Hive 1 and 2. It is not for nested types, intervals or TIMESTAMP_NTZ.
func HiveV1Hash(hashes []int32, columns ...*Vector) { foldHive(hashes, columns, hiveV1) }

// HiveV2Hash is HiveV1Hash for tables of bucketing_version 2. Nor is it for BINARY, DECIMAL or TIMESTAMP.
func HiveV2Hash(hashes []int32, columns ...*Vector) { foldHive(hashes, columns, hiveV2) }

func foldHive(hashes []int32, columns []*Vector, hash func(v *Vector, i int) int32) {
	clear(hashes)
	for _, v := range columns {
		v = v.Flat()
		for i := range hashes {
			if hashes[i] *= 31; !v.IsNull(i) {
				hashes[i] += hash(v, i)
			}
		}
	}
}

// hiveV1 is Java's hashCode of the object that Hive holds a value in.
func hiveV1(v *Vector, i int) int32 {
	foldLong := func(n int64) int32 { return int32(n ^ n>>32) }
	switch t := v.Type(); t.Kind {
	case types.KindString, types.KindBinary:
		h := int32(Count(t.Kind == types.KindBinary))
		for _, c := range v.Bytes(i) {
			h = 31*h + int32(int8(c))
		}
		return h
	case types.KindFloat:
		return signedFloatBits(v, i)
	case types.KindDouble:
		return foldLong(signedDoubleBits(v, i))
	case types.KindDecimal:
		return hiveDecimal(v.Unscaled(i), int32(t.Scale))
	case types.KindTimestamp:
		return foldLong(types.FloorDiv(v.Int(i), 1e6)<<30 | types.FloorMod(v.Int(i), 1e6)*1000)
	case types.KindBigInt:
		return foldLong(v.Int(i))
	}
	return int32(v.Int(i))
}

// signedFloatBits is JavaFloatBits, except that -0.0 keeps its sign.
func signedFloatBits(v *Vector, i int) int32 {
	f := Values[float32](v)[i]
	if f == 0 {
		return int32(math.Float32bits(f))
	}
	return int32(JavaFloatBits(f))
}

func signedDoubleBits(v *Vector, i int) int64 {
	f := Values[float64](v)[i]
	if f == 0 {
		return int64(math.Float64bits(f))
	}
	return int64(JavaDoubleBits(f))
}

// hiveDecimal is BigDecimal's hashCode, once the zeros at the end of the fraction are gone.
func hiveDecimal(unscaled types.Int128, scale int32) int32 {
	for ; scale > 0; scale-- {
		quotient, remainder := unscaled.QuoRem(types.Int128Of(10))
		if !remainder.IsZero() {
			break
		}
		unscaled = quotient
	}
	var h int32
	magnitude := unscaled.Abs()
	for _, word := range [...]int32{int32(magnitude.Hi >> 32), int32(magnitude.Hi), int32(magnitude.Lo >> 32), int32(magnitude.Lo)} {
		h = 31*h + word
	}
	return 31*h*int32(unscaled.Sign()) + scale
}

func hiveV2(v *Vector, i int) int32 {
	var scratch [8]byte
	b := scratch[:0]
	switch v.physical {
	case types.PhysInt8:
		return int32(v.Int(i))
	case types.PhysInt16:
		b = binary.BigEndian.AppendUint16(b, uint16(v.Int(i)))
	case types.PhysInt32:
		b = binary.BigEndian.AppendUint32(b, uint32(v.Int(i)))
	case types.PhysInt64:
		b = binary.BigEndian.AppendUint64(b, uint64(v.Int(i)))
	case types.PhysFloat32: // Hive converts the bits, as a number, to a float again
		b = binary.BigEndian.AppendUint32(b, math.Float32bits(float32(signedFloatBits(v, i))))
	case types.PhysFloat64:
		b = binary.BigEndian.AppendUint64(b, math.Float64bits(float64(signedDoubleBits(v, i))))
	default:
		b = v.Bytes(i)
	}
	return hiveMurmur(b)
}

// hiveMurmur is Murmur3 x86_32, except that the bytes of the tail are sign-extended.
func hiveMurmur(b []byte) int32 {
	h, length := uint32(hiveSeed), len(b)
	for ; len(b) >= 4; b = b[4:] {
		h = murmurRound(h, binary.LittleEndian.Uint32(b))
	}
	var tail uint32
	for i, c := range b {
		tail ^= uint32(int8(c)) << (8 * i)
	}
	return murmurFinish(h^murmurScramble(tail), length)
}
