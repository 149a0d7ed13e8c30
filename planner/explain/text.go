package explain

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/joinsql/joinsql/planner/logical"
)

const (
	pageWidth = 100
	// minTextWidth is what a detail keeps however deep it stands.
	minTextWidth = 40
	// maxDetailLines cuts such things as a list of 100,000 items.
	maxDetailLines = 12
)

// Text returns the plan as a tree, followed by what changed while it ran and the verdict on each hint.
func Text(in Input) string {
	var b strings.Builder
	if in.Extended {
		fmt.Fprintf(&b, "== Analyzed Logical Plan ==\n%s\n\n", strings.TrimSpace(logical.Format(in.Plan.Root)))
		fmt.Fprintf(&b, "== Optimized Logical Plan ==\n%s\n\n", strings.TrimSpace(logical.Format(in.Optimized)))
		b.WriteString("== Physical Plan ==\n")
	}
	writeOperator(&b, Tree(in), "", "")
	writeSection(&b, "Changes while running", in.Changes)
	verdicts := make([]string, len(in.Verdicts))
	for i, v := range in.Verdicts {
		if verdicts[i] = fmt.Sprintf("%s: not followed: %s", v.Hint, v.Reason); v.Followed {
			verdicts[i] = fmt.Sprintf("%s: followed, by %s", v.Hint, v.Reason)
		}
	}
	writeSection(&b, "Hints", verdicts)
	return strings.TrimSuffix(b.String(), "\n")
}

func writeSection(b *strings.Builder, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(b, "\n%s\n", title)
	}
	for _, line := range lines {
		writeWrapped(b, "  ", line)
	}
}

// writeOperator writes o after branch, and what stands under it after indent.
func writeOperator(b *strings.Builder, o *Operator, branch, indent string) {
	head, rows := branch+strings.TrimSpace(o.Name+" "+o.Summary), "~"+count(o.Estimated)+" rows"
	details := o.Details
	if m := o.Measured; m != nil {
		rows = fmt.Sprintf("%s rows (~%s), %s", count(float64(m.Rows)), count(o.Estimated), duration(m.Time))
		if m.Memory > 0 {
			rows += ", " + humanize.IBytes(uint64(m.Memory))
		}
		if m.Spilled > 0 {
			details = append(details, "spilled: "+humanize.IBytes(uint64(m.Spilled)))
		}
	}
	fmt.Fprintf(b, "%s  %s\n", runewidth.FillRight(head, pageWidth-len(rows)-2), rows)
	bar := "  "
	if len(o.Inputs) > 0 {
		bar = "│ "
	}
	for _, detail := range details {
		writeWrapped(b, indent+bar, detail)
	}
	for i, input := range o.Inputs {
		if i < len(o.Inputs)-1 {
			writeOperator(b, input, indent+"├─", indent+"│ ")
		} else {
			writeOperator(b, input, indent+"└─", indent+"  ")
		}
	}
}

// writeWrapped breaks text at spaces to fit the page.
func writeWrapped(b *strings.Builder, prefix, text string) {
	width := max(minTextWidth, pageWidth-runewidth.StringWidth(prefix))
	for lines := 0; text != ""; lines++ {
		if lines == 1 {
			prefix, width = prefix+"  ", width-2
		}
		if lines == maxDetailLines {
			text = "..."
		}
		line := runewidth.Truncate(text, width, "")
		if space := strings.LastIndexByte(line, ' '); len(line) < len(text) && space > 0 {
			line = line[:space]
		}
		fmt.Fprintf(b, "%s%s\n", prefix, line)
		text = strings.TrimPrefix(text[len(line):], " ")
	}
}

func count(rows float64) string {
	if rows >= 1e15 {
		return fmt.Sprintf("%.0e", rows)
	}
	return humanize.Comma(int64(math.Round(rows)))
}

func duration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
}
