package main

import (
	"io/fs"
	"path/filepath"

	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(sizeRows) }

func sizeRows(*rig) (rows []row, err error) {
	for _, w := range synth.Workloads() {
		goal := atMost(0.8)
		if w.Name == synth.Phased.Name {
			goal = atMost(1.1)
		}
		rows = append(rows, row{name: "size of the tables of " + w.Name, peer: "the .vcf.gz", target: goal, measure: func(r *rig) (res result, err error) {
			d, err := r.dataset(w)
			if err != nil {
				return result{}, err
			}
			var tables []string
			for _, table := range []string{"variants", "calls", "samples", "sources", "source_samples", "fields"} {
				tables = append(tables, filepath.Join(d.store, table))
			}
			if res.ours.bytes, err = totalSize(tables); err != nil {
				return result{}, err
			}
			res.peer.bytes, err = totalSize(d.vcfs)
			return res, err
		}})
	}
	return rows, nil
}

// totalSize adds up files, and the files under folders.
func totalSize(paths []string) (total int64, err error) {
	for _, path := range paths {
		err := filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				total += info.Size()
			}
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return total, nil
}
