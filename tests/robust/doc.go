// Package robust checks what happens when things go wrong or grow large:
// cancellation, full disks, panics, tight memory, and statements near and past the limits.
package robust
