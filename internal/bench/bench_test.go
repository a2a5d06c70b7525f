package main

import (
	"bytes"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/judge"
	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == launchArgument {
		os.Exit(launch(os.Args[2:]))
	}
	m.Run()
}

func testRig(t *testing.T) *rig {
	t.Helper()
	r, err := newRig(t.Context(), options{dir: t.TempDir(), scale: 0.002, runs: 1, only: regexp.MustCompile("")})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRaceChecksTheAnswers(t *testing.T) {
	one, two, none, broken := sideOf(cmd("echo")), sideOf(cmd("echo"), cmd("echo")), sideOf(cmd("true")), sideOf(cmd("false"))
	tests := []struct {
		name      string
		race      race
		complaint string
	}{
		{"same count", race{ours: one, peer: one}, ""},
		{"too few", race{ours: one, peer: two}, "we gave 1 records and the peer 2"},
		{"both empty", race{ours: none, peer: none}, "no records"},
		{"listing counts instead", race{ours: side{commands: one.commands, listings: two.commands}, peer: two}, ""},
		{"we fail", race{ours: broken, peer: one, peerMayRefuse: true}, "exit status 1"},
		{"peer fails", race{ours: one, peer: broken}, "exit status 1"},
		{"peer may refuse", race{ours: one, peer: broken, peerMayRefuse: true}, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			res, err := testRig(t).race(test.race)
			switch {
			case test.complaint != "":
				if err == nil || !strings.Contains(err.Error(), test.complaint) {
					t.Errorf("got %v, want an error with %q", err, test.complaint)
				}
			case err != nil:
				t.Error(err)
			case res.ours.wall == 0 || res.ours.peak == 0 || (res.peer == cost{}) != test.race.peerMayRefuse:
				t.Errorf("got %+v, want a cost for exactly the sides that ran", res)
			}
		})
	}
}

func TestPeakMemoryIsNotInherited(t *testing.T) {
	ballast := bytes.Repeat([]byte{1}, 200<<20)
	peak, err := testRig(t).peakMemory(cmd("true"), nil)
	if err != nil || peak < 100e3 || peak > 100e6 {
		t.Errorf("got %d bytes and %v, want a few MB", peak, err)
	}
	runtime.KeepAlive(ballast)
}

func TestResultLine(t *testing.T) {
	quick, slow := cost{wall: 4 * time.Millisecond, peak: 6e6}, cost{wall: 2 * time.Second, peak: 120e6}
	tests := []struct {
		row    row
		result result
		want   string
	}{
		{row{name: "a", peer: "p|q", target: faster(5)}, result{quick, slow}, `| a | 4.0 ms | 6.0 MB | p\|q | 2.00 s | 120 MB | 500.00x | 5x as fast | yes |`},
		{row{name: "a", peer: "p", target: faster(1)}, result{ours: quick}, "| a | 4.0 ms | 6.0 MB | p |  |  |  | 1x as fast | no peer |"},
		{row{name: "a", peer: "p", target: atMost(0.8)}, result{cost{bytes: 9e6}, cost{bytes: 10e6}}, "| a | 9.0 MB |  | p | 10.0 MB |  | 0.90x | 0.8x or less | **no** |"},
		{row{name: "a", target: under(512e6)}, result{ours: cost{bytes: 256e6}}, "| a | 256 MB |  |  |  |  | 0.50x | under 512 MB | yes |"},
	}
	for _, test := range tests {
		if got := resultLine(test.row, test.result); got != test.want+"\n" {
			t.Errorf("got  %swant %s", got, test.want)
		}
	}
}

func TestEveryFormHoldsTheSameRecords(t *testing.T) {
	for _, tool := range []string{"bcftools", "bgzip", "tabix"} {
		judge.Tool(t, tool)
	}
	r := testRig(t)
	read := func(path string, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return judge.ReadText(t, path)
	}
	text := read(r.plainText(synth.WGS))
	forms := map[string][]byte{
		"gzip": read(r.plainGzip(synth.WGS)), "shuffled": read(r.shuffled(synth.WGS)), "BCF": read(r.bcf(synth.WGS)),
	}
	for name, form := range forms {
		if err := judge.EqualVCFFloat32(form, text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	vcf := r.path("wgs.vcf.gz")
	regions, err := r.regions(vcf, 3, 100)
	if err != nil {
		t.Fatal(err)
	}
	for _, region := range regions {
		if records, err := r.output(cmd("tabix", vcf, region)); err != nil || records == "" {
			t.Errorf("%s: got %q and %v, want a record", region, records, err)
		}
	}
	if n := bytes.Count(read(r.bed(10_000, 1000)), []byte("\n")); n != 10_000 {
		t.Errorf("got %d BED intervals, want 10000", n)
	}
}
