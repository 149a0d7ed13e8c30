package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// appendCSV adds records to a file, under a header that it writes if the file is new.
func appendCSV(path string, header []string, records ...[]string) error {
	if !exists(path) {
		records = append([][]string{header}, records...)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(csv.NewWriter(file).WriteAll(records), file.Close())
}

// drawChart has the chart command draw a file of results, as an SVG file beside it.
func (h *harness) drawChart(results string) error {
	if !exists(results) {
		return nil
	}
	program, err := h.build("./chart")
	if err != nil {
		return err
	}
	chart := strings.TrimSuffix(results, filepath.Ext(results)) + ".svg"
	if _, _, err := h.measure([]string{program, results, chart}, h.timeout); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", results, "and", chart)
	return nil
}
