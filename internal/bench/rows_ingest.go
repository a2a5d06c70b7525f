package main

import (
	"fmt"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() {
	register(workloadIngestRows)
	register(inputFormRows)
}

var conversionPeer = "`bcftools view --threads " + threads + " -Ob1`"

func workloadIngestRows(*rig) (rows []row, err error) {
	for _, w := range synth.Workloads() {
		goal := faster(2)
		if w.Name == synth.Phased.Name {
			goal = faster(3)
		}
		rows = append(rows, row{name: "ingest " + w.Name, peer: conversionPeer, target: goal, measure: func(r *rig) (result, error) {
			vcfs, err := r.vcfs(w)
			if err != nil {
				return result{}, err
			}
			res, err := r.race(r.conversion(vcfs...))
			if err == nil {
				r.ingestPeaks[vcfs[0]] = res.ours.peak
			}
			return res, err
		}})
	}
	return rows, nil
}

func inputFormRows(*rig) ([]row, error) {
	// from races the conversion of one form of a workload, after any adjustments.
	from := func(w synth.Workload, form func(*rig, synth.Workload) (string, error), adjust ...func(*rig, *race, string)) func(*rig) (result, error) {
		return func(r *rig) (result, error) {
			path, err := form(r, w)
			if err != nil {
				return result{}, err
			}
			c := r.conversion(path)
			for _, f := range adjust {
				f(r, &c, path)
			}
			return r.race(c)
		}
	}
	throughPipe := func(r *rig, c *race, path string) {
		*c = r.conversion("-")
		c.ours.commands[0].stdin, c.peer.commands[0].stdin = path, path
	}
	peerSorts := func(r *rig, c *race, path string) {
		c.peer.commands[0] = cmd("bcftools", "sort", "-T", r.scratch("sort"), "-Ob1", "-o", r.convertedBCF(0), path)
	}
	return []row{
		{name: "ingest wgs from BCF", peer: conversionPeer, target: faster(2), measure: from(synth.WGS, (*rig).bcf)},
		{name: "ingest gvcf from BCF", peer: conversionPeer, target: faster(2), measure: from(synth.GVCF, (*rig).bcf)},
		{name: "ingest phased from BCF", peer: conversionPeer, target: faster(3), measure: from(synth.Phased, (*rig).bcf)},
		{name: "ingest joint from BCF", peer: conversionPeer, target: faster(2), measure: from(synth.Joint, (*rig).bcf)},
		{name: "ingest wgs from plain gzip", peer: conversionPeer, target: faster(1), measure: from(synth.WGS, (*rig).plainGzip)},
		{name: "ingest wgs from a pipe", peer: conversionPeer, target: faster(1), measure: from(synth.WGS, (*rig).plainText, throughPipe)},
		{name: "ingest wgs unsorted", peer: "`bcftools sort -Ob1`", target: faster(1), measure: from(synth.WGS, (*rig).shuffled, peerSorts)},
	}, nil
}

// conversion sets one ingest of the files against one bcftools for each.
func (r *rig) conversion(files ...string) race {
	store := r.scratch("store")
	c := race{ours: sideOf(r.ingest(store, files...))}
	c.ours.listings = []command{r.region(store, "-G", "-H", "-c", "pos")}
	for i, file := range files {
		c.peer.commands = append(c.peer.commands, cmd("bcftools", "view", "--threads", threads, "-Ob1", "-o", r.convertedBCF(i), file))
		c.peer.listings = append(c.peer.listings, cmd("bcftools", "query", "-f", `%POS\n`, r.convertedBCF(i)))
	}
	return c
}

func (r *rig) convertedBCF(i int) string { return r.scratch(fmt.Sprintf("%d.bcf", i)) }
