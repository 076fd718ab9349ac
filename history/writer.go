package history

import (
	"bufio"
	"encoding/json"
	"io"
)

// Writer writes events as JSON lines. It buffers them, and is not safe for concurrent use.
type Writer struct {
	buffer  *bufio.Writer
	encoder *json.Encoder
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer {
	buffer := bufio.NewWriterSize(w, bufferSize)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false) // people read these files, and Text is full of arrows
	return &Writer{buffer: buffer, encoder: encoder}
}

// Write appends one event.
func (w *Writer) Write(e Event) error { return w.encoder.Encode(e) }

// Flush hands everything written so far to the underlying writer.
func (w *Writer) Flush() error { return w.buffer.Flush() }
