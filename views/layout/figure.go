package layout

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Count writes 12345 as 12,345.
func Count(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Metric writes a value between −1 and 1 as the field does: .741, or −.017.
func Metric(v float64) string {
	s := strconv.FormatFloat(math.Abs(v), 'f', 3, 64)
	if v <= -0.0005 {
		return "−" + strings.TrimPrefix(s, "0")
	}
	return strings.TrimPrefix(s, "0")
}

// Delta is Metric with a sign: +.017.
func Delta(v float64) string {
	if v >= 0.0005 {
		return "+" + Metric(v)
	}
	return Metric(v)
}

// Figure writes any value with about three significant digits.
func Figure(v float64) string {
	var s string
	switch size := math.Abs(v); {
	case v == 0:
		return "0"
	case math.IsNaN(v) || math.IsInf(v, 0):
		s = fmt.Sprint(v)
	case size >= 1e6 || size < 1e-3:
		s = strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'e', 1, 64))
		s = strings.Replace(s, ".0e", "e", 1)
	default:
		s = strconv.FormatFloat(v, 'f', max(2-int(math.Floor(math.Log10(size))), 0), 64)
	}
	if s[0] == '-' {
		return "−" + s[1:]
	}
	return s
}

// Duration writes a time as a person would say it: 4 s, 2 min 05 s, 3 h 20 min.
func Duration(d time.Duration) string {
	switch s := int(d.Round(time.Second).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%d s", max(s, 1))
	case s < 600:
		return fmt.Sprintf("%d min %02d s", s/60, s%60)
	case s < 3600:
		return fmt.Sprintf("%d min", s/60)
	case s < 48*3600:
		return fmt.Sprintf("%d h %02d min", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%d d %d h", s/86400, s/3600%24)
	}
}

// Nats writes a log-probability, or a score, with two decimals.
func Nats(v float64) string {
	if math.Abs(v) < 0.005 {
		return "0.00"
	}
	return strings.Replace(fmt.Sprintf("%.2f", v), "-", "−", 1)
}
