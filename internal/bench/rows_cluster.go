package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/remote/remotetest"
	"github.com/vcf2pq/vcf2pq/internal/synth"
)

func init() { register(clusterRows) }

func clusterRows(*rig) ([]row, error) {
	const ingest = "`vcf2pq ingest`"
	return []row{
		{name: "plan wgs", peer: ingest, target: faster(4), measure: on(synth.WGS, planRace)},
		{name: "plan joint", peer: ingest, target: faster(4), measure: on(synth.Joint, planRace)},
		{name: "sharded ingest of joint, 4 shards one after another", peer: ingest, target: atMost(1.5), measure: on(synth.Joint, shardedRace)},
		{name: "remote lookup 10 kb in wgs, as VCF, 20 ms away", peer: "`tabix` on a URL", target: faster(1), measure: remoteLookup},
		{name: "bytes of a remote lookup of 10 kb in wgs, in at most 5 round trips", target: under(1e6), measure: remoteTraffic},
	}, nil
}

func planRace(r *rig, d dataset) (race, error) {
	return race{ours: sideOf(r.vcf2pq("plan", d.vcfs[0])), peer: r.conversion(d.vcfs...).ours, differentData: true}, nil
}

// shardedRace measures all the work of a sharded ingest. Its steps need a shell, since the first names the plan.
func shardedRace(r *rig, d dataset) (race, error) {
	const steps = `plan=$("$0" plan --shards 4 -o "$1" "$2")
for piece in $("$0" shard todo "$1" "$plan"); do "$0" shard run "$1" "$plan" "$piece"; done
"$0" shard commit "$1" "$plan"`
	single := r.conversion(d.vcfs...).ours
	sharded := cmd("sh", "-ec", steps, r.vcf2pq().argv[0], r.scratch("store"), d.vcfs[0])
	return race{ours: side{[]command{sharded}, single.listings}, peer: single}, nil
}

// remoteRace serves the workloads on loopback, and looks regions of wgs up there. The caller closes the server.
func (r *rig) remoteRace(delay time.Duration) (*remotetest.Server, race, error) {
	d, err := r.dataset(synth.WGS)
	if err != nil {
		return nil, race{}, err
	}
	regions, err := r.regions(d.vcfs[0], 3, 10_000)
	if err != nil {
		return nil, race{}, err
	}
	server, c := remotetest.NewServer(r.path()), race{jobs: len(regions)}
	server.SetDelay(delay)
	for _, region := range regions {
		c.ours.commands = append(c.ours.commands, r.region(server.URL+"/stores/"+synth.WGS.Name, region, "-O", "v", "-H"))
		// Without -D, tabix would leave its copy of the index in the working directory.
		c.peer.commands = append(c.peer.commands, cmd("tabix", "-D", server.URL+"/"+filepath.Base(d.vcfs[0]), region))
	}
	return server, c, nil
}

func remoteLookup(r *rig) (result, error) {
	server, c, err := r.remoteRace(20 * time.Millisecond)
	if err != nil {
		return result{}, err
	}
	defer server.Close()
	return r.race(c)
}

// remoteTraffic gives the most bytes of any lookup. Its delay is long, so that requests sent together overlap.
func remoteTraffic(r *rig) (res result, err error) {
	server, c, err := r.remoteRace(200 * time.Millisecond)
	if err != nil {
		return res, err
	}
	defer server.Close()
	for _, lookup := range c.ours.commands {
		server.Reset()
		if err := r.run(lookup, nil); err != nil {
			return res, err
		}
		stats := server.Stats()
		if stats.RoundTrips > 5 {
			return res, fmt.Errorf("%s took %d round trips", lookup, stats.RoundTrips)
		}
		res.ours.bytes = max(res.ours.bytes, stats.Bytes)
	}
	return res, nil
}
