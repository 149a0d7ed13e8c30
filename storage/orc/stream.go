package orc

import (
	"cmp"
	"fmt"
	"io"

	"github.com/joinsql/joinsql/vector"
)

const (
	blockHeaderSize = 3
	// plainReadSize is how much of a file without compression is read at once.
	plainReadSize = 128 << 10
	// slack is the capacity past a stream's bytes, so that decoders may load whole words.
	slack = 32
)

// input is an open file, for one goroutine.
type input struct {
	source io.ReaderAt
	compression
	blocks *blocks
}

// stream is a region of a file, decompressed as far as it is needed. Its
// memory grows with the bytes that it finds, never with those asked for.
type stream struct {
	*input
	offset, end int64 // of what has not been fetched
	buffer      []byte
	position    int // of the first byte in buffer that has not been consumed

	header    [blockHeaderSize]byte // of the block at offset, which comes with the one before
	hasHeader bool
}

func (s *stream) start(in *input, at region) {
	*s = stream{input: in, offset: at.offset, end: at.end(), buffer: s.buffer[:0]}
}

// peek returns at least the next n bytes, or all that are left. They are valid until the next call.
func (s *stream) peek(n int) ([]byte, error) {
	if len(s.buffer)-s.position >= n {
		return s.buffer[s.position:], nil
	}
	return s.fill(n)
}

// take consumes exactly n bytes.
func (s *stream) take(n int) ([]byte, error) {
	data, err := s.peek(n)
	if len(data) < n {
		return nil, cmp.Or(err, errTruncated)
	}
	s.position += n
	return data[:n], nil
}

func (s *stream) fill(n int) ([]byte, error) {
	if s.offset < s.end {
		s.buffer, s.position = s.buffer[:copy(s.buffer, s.buffer[s.position:])], 0
	}
	for len(s.buffer)-s.position < n && s.offset < s.end {
		offset := s.offset
		if err := s.fetch(); err != nil {
			return nil, fmt.Errorf("the block at byte %d: %w", offset, err)
		}
	}
	return s.buffer[s.position:], nil
}

// room returns n bytes of memory after the buffer, with slack after them.
func (s *stream) room(n int) []byte {
	used := len(s.buffer)
	if need := used + n + slack; need > cap(s.buffer) {
		s.buffer = append(make([]byte, 0, need+need/4), s.buffer...)
	}
	return s.buffer[used : used+n]
}

// fetch adds a block to the buffer.
func (s *stream) fetch() error {
	if s.codec == codecNone {
		n := int(min(s.end-s.offset, plainReadSize))
		_, err := s.source.ReadAt(s.room(n), s.offset)
		s.buffer, s.offset = s.buffer[:len(s.buffer)+n], s.offset+int64(n)
		return err
	}
	if !s.hasHeader {
		if _, err := s.source.ReadAt(s.header[:], s.offset); err != nil {
			return err
		}
	}
	n, original := int(s.header[0])>>1|int(s.header[1])<<7|int(s.header[2])<<15, s.header[0]&1 != 0
	if int64(blockHeaderSize+n) > s.end-s.offset {
		return errTruncated
	}
	if original {
		err := s.readBlock(s.room(n))
		s.buffer = s.buffer[:len(s.buffer)+n]
		return err
	}
	s.blocks.packed = vector.Sized(s.blocks.packed, n+blockHeaderSize)[:n]
	if err := s.readBlock(s.blocks.packed); err != nil {
		return err
	}
	return s.unpack(s.blocks.packed)
}

// readBlock fills body, and uses the capacity after it for the next header.
func (s *stream) readBlock(body []byte) error {
	at := s.offset + blockHeaderSize
	s.offset = at + int64(len(body))
	whole := body
	if s.hasHeader = s.end-s.offset >= blockHeaderSize; s.hasHeader {
		whole = body[:len(body)+blockHeaderSize]
	}
	_, err := s.source.ReadAt(whole, at)
	copy(s.header[:], whole[len(body):])
	return err
}

func (s *stream) unpack(packed []byte) error {
	var n int
	var err error
	if s.offset < s.end || cap(s.buffer)-len(s.buffer) >= s.blockSize+slack {
		n, err = s.blocks.decompress(s.codec, s.room(s.blockSize), packed)
	} else { // many streams are one short block, and should not each hold the longest
		s.blocks.unpacked = vector.Sized(s.blocks.unpacked, s.blockSize)
		if n, err = s.blocks.decompress(s.codec, s.blocks.unpacked, packed); err == nil {
			copy(s.room(n), s.blocks.unpacked)
		}
	}
	if err == nil {
		s.buffer = s.buffer[:len(s.buffer)+n]
	}
	return err
}
