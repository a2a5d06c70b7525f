package columnar

import (
	"bytes"

	"github.com/klauspost/compress/zstd"
)

// effort is how much of ZSTD is spent on a page. Now and then a page is compressed in every way, and the like
// pages of its column that follow get the least effort that came near the best.
type effort uint8

const (
	store       effort = iota // the values are as dense as they get
	code                      // Huffman codes alone
	quickSearch               // level 1
	fullSearch                // the chosen level
)

// policy is the outcome of a trial.
type policy struct {
	effort effort
	pages  uint8 // until the next trial
}

const (
	trialInterval = 64
	// smallPage is the size below which a page is stored as it is.
	smallPage = 48
	// More effort must save this fraction of a page.
	worthwhile = 16
)

// compressPage compresses the body of a page. The cuts are where its levels end, and where any
// later section with other statistics begins. Above the default level every page gets the smallest result.
func (c *compressor) compressPage(dst, src []byte, cuts []int, p *policy) []byte {
	switch {
	case c.Codec != Zstd || len(src) > maxFrameBytes:
		return c.compress(dst, src)
	case len(src) < smallPage:
		return c.spend(store, dst, src, nil)
	case p.pages > 0 && c.Level <= defaultLevel:
		p.pages--
		return c.spend(p.effort, dst, src, cuts)
	}
	var sizes [fullSearch + 1]int
	for e := range sizes {
		c.trial = c.spend(effort(e), c.trial, src, cuts)
		if sizes[e] = len(c.trial); e == 0 || len(c.trial) < len(dst) {
			dst, c.trial = c.trial, dst
		}
	}
	*p = policy{store, uint8(min(trialInterval, len(src)/16))} // a small page says little of the next
	for sizes[p.effort] > len(dst)+len(dst)/worthwhile {
		p.effort++
	}
	return dst
}

func (c *compressor) spend(e effort, dst, src []byte, cuts []int) []byte {
	switch e {
	case fullSearch:
		return c.compress(dst, src)
	case quickSearch:
		return c.zstdAt(zstd.SpeedFastest, dst, src)
	}
	c.frames.begin(dst, len(src))
	at := 0
	for i, cut := range cuts {
		if i == 0 && cut >= 1024 { // levels that long are mostly a short cycle
			if !bytes.Equal(c.lastLevels, src[:cut]) { // else the last list had as many elements in each row
				c.lastLevels, c.levelsFrame = append(c.lastLevels[:0], src[:cut]...), c.zstdAt(zstd.SpeedFastest, c.levelsFrame, src[:cut])
			}
			c.frames.splice(c.levelsFrame)
		} else {
			c.frames.literals(src[at:cut], true)
		}
		at = cut
	}
	c.frames.literals(src[at:], e == code)
	return c.frames.end()
}
