# Copy this file, and give the copy to snakemake with --configfile.

# The store's folder, on a file system that every job sees. It is made if it is missing.
store: /data/cohort.store

# Paths or URLs. A file that is larger than a shard must be BGZF, and a BCF needs its .csi index too.
inputs:
  - /data/cohort.chr1.vcf.gz
  - /data/cohort.chr2.vcf.gz

# How many pieces the conversion is divided into.
shards: 16

# Flags of vcf2pq ingest, one word an entry: ["--target-size", "512M", "--archive", "reference"]
options: []

# What each piece, and the commit, may use, and how often a failed one is tried again.
threads: 4
mem_mb: 2000
retries: 2

# The program, if it is not on every job's PATH.
vcf2pq: vcf2pq
