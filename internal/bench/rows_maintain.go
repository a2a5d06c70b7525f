package main

import (
	"fmt"
	"os"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() {
	register(compactRows)
	register(upkeepRows)
}

// A share is a workload at some fraction of its records.
type share struct {
	synth.Workload
	scale float64
	slow  bool
}

func (s share) String() string {
	if s.scale == 1 {
		return s.Name
	}
	return fmt.Sprintf("%g%% of %s", 100*s.scale, s.Name)
}

// onCopy returns a side that runs a command on a copy of a store. The copy is of hard links, and is timed too.
func (r *rig) onCopy(store, verb string, flags ...string) side {
	copied := r.scratch("store")
	return side{
		[]command{cmd("cp", "-R", "-l", store, copied), r.vcf2pq(append([]string{verb, copied}, flags...)...)},
		[]command{r.region(copied, "-G", "-H", "-c", "pos")},
	}
}

func positionsIn(file string) []command {
	return []command{cmd("bcftools", "query", "-f", `%POS\n`, file)}
}

func compactRows(*rig) (rows []row, err error) {
	few := synth.Many
	few.Files = 20
	for _, s := range []share{{few, 0.01, false}, {few, 0.3, false}, {synth.Many, 1, true}} {
		name := fmt.Sprintf("compact %s, %d files", s, s.Files)
		rows = append(rows, row{name: name, peer: "`bcftools merge -m none -Ob1`", target: faster(1), slow: s.slow, measure: func(r *rig) (result, error) {
			r = r.scaled(s.scale)
			d, err := r.uncompacted(s.Workload)
			if err != nil {
				return result{}, err
			}
			merged := r.convertedBCF(0)
			merge := cmd("bcftools", append([]string{"merge", "-m", "none", "--threads", threads, "-Ob1", "-o", merged}, d.vcfs...)...)
			// The peer makes one record of those that share a site.
			return r.race(race{ours: r.onCopy(d.store, "compact"), peer: side{[]command{merge}, positionsIn(merged)}, differentData: true})
		}})
	}
	return append(rows, row{name: "memory to compact many", target: under(512e6), measure: func(r *rig) (result, error) {
		d, err := r.uncompacted(synth.Many)
		if err != nil {
			return result{}, err
		}
		_, peak, err := r.inspect(sideOf(r.onCopy(d.store, "compact").commands...))
		if err != nil {
			return result{}, err
		}
		return result{ours: cost{bytes: peak}}, r.clearScratch()
	}}), nil
}

// uncompacted returns a workload's files, and their store as one ingest leaves it.
func (r *rig) uncompacted(w synth.Workload) (dataset, error) {
	vcfs, err := r.vcfs(w)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{store: r.path("stores", w.Name+"-uncompacted"), vcfs: vcfs}
	if err := os.RemoveAll(d.store); err != nil {
		return dataset{}, err
	}
	return d, r.run(r.ingest(d.store, vcfs...), nil)
}

// An upkeep is a job on the store of one file. Its peer does the like to that file and to its BCF.
type upkeep struct {
	name, peer string
	shares     []share
	race       func(r *rig, store, vcf, bcf string) race
}

func upkeepRows(*rig) (rows []row, err error) {
	cohorts := []share{{synth.Joint, 0.01, false}, {synth.Joint, 0.5, false}, {synth.Phased, 1, true}}
	all := append([]share{{synth.WGS, 0.1, false}, {synth.WGS, 1, true}}, cohorts...)
	for _, u := range []upkeep{
		{"verify %s", "`sha256sum` and `bcftools view -Ou`", all, (*rig).verifyRace},
		{"verify --deep %s", "`sha256sum`, and `bcftools view` of the VCF and its BCF", all, (*rig).deepRace},
		{"remove a sample from %s", "`bcftools view -s ^X -Ob1` on BCF", cohorts, (*rig).removeRace},
		{"purge a sample from %s", "the same, and `bcftools view -s ^X -Oz` on the VCF", cohorts, (*rig).purgeRace},
		{"rebuild %s", conversionPeer, all, (*rig).rebuildRace},
	} {
		for _, s := range u.shares {
			rows = append(rows, row{name: fmt.Sprintf(u.name, s), peer: u.peer, target: faster(1), slow: s.slow, measure: func(r *rig) (result, error) {
				r = r.scaled(s.scale)
				d, err := r.dataset(s.Workload)
				if err != nil {
					return result{}, err
				}
				bcf, err := r.bcf(s.Workload)
				if err != nil {
					return result{}, err
				}
				return r.race(u.race(r, d.store, d.vcfs[0], bcf))
			}})
		}
	}
	return rows, nil
}

func bcftoolsView(file string, flags ...string) command {
	return cmd("bcftools", append(append([]string{"view", "--threads", threads}, flags...), file)...)
}

func (r *rig) verifyRace(store, vcf, bcf string) race {
	return race{
		ours: side{[]command{r.vcf2pq("verify", store)}, []command{r.region(store, "-G", "-H", "-c", "pos")}},
		peer: side{[]command{cmd("sha256sum", vcf), bcftoolsView(vcf, "-Ou")}, positionsIn(bcf)},
	}
}

// deepRace lets the peer off the comparison of the two texts.
func (r *rig) deepRace(store, vcf, bcf string) race {
	c := r.verifyRace(store, vcf, bcf)
	c.ours.commands = []command{r.vcf2pq("verify", "--deep", store)}
	c.peer.commands = []command{cmd("sha256sum", vcf), bcftoolsView(vcf), bcftoolsView(bcf)}
	return c
}

var withdrawn = synth.SampleName(7)

func (r *rig) removeRace(store, _, bcf string) race {
	cut := r.convertedBCF(0)
	return race{
		ours: r.onCopy(store, "remove", "--sample", withdrawn),
		peer: side{[]command{bcftoolsView(bcf, "-I", "-s", "^"+withdrawn, "-Ob1", "-o", cut)}, positionsIn(cut)},
	}
}

func (r *rig) purgeRace(store, vcf, bcf string) race {
	c := r.removeRace(store, vcf, bcf)
	c.ours = r.onCopy(store, "remove", "--sample", withdrawn, "--purge")
	c.peer.commands = append(c.peer.commands, bcftoolsView(vcf, "-I", "-s", "^"+withdrawn, "-Oz", "-o", r.scratch("cut.vcf.gz")))
	return c
}

func (r *rig) rebuildRace(store, vcf, _ string) race {
	return race{ours: r.onCopy(store, "rebuild"), peer: r.conversion(vcf).peer}
}
