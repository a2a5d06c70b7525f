{{- $at := print .In ".vcf2pq_region(spec)" -}}
WITH
records AS NOT MATERIALIZED (
  SELECT chrom, pos, end_pos, id, ref, alt, ref_block, source_id, rank_at_pos
  FROM read_parquet(vcf2pq_files_in({{.In}}.vcf2pq_variants(), {{$at}}['folders']), hive_partitioning = false)
  WHERE list_contains({{$at}}['contigs'], chrom) AND pos <= {{$at}}['high']
),
inside AS (FROM records WHERE end_pos >= {{$at}}['low']),
named AS (
  SELECT r['low'] AS pos, r['low'] AS end_pos, r['ref'] AS ref, [r['alt']] AS alt, false AS ref_block FROM (SELECT {{$at}} AS r)
),
wanted AS MATERIALIZED (
  SELECT chrom, pos, end_pos, ref, alt FROM vcf2pq_split('inside') WHERE end_pos >= {{$at}}['low']
    AND ((SELECT ref = '' FROM named) OR (pos, ref, alt) IN (SELECT (pos, ref, alt) FROM vcf2pq_split('named')))
  GROUP BY ALL
  UNION ALL BY NAME
  SELECT error(concat(if(len(r.contigs) > 0, 'cannot read the region ', 'the store has no contig for the region '), coalesce(spec, 'NULL'),
    ': a region is chr1, chr1:100, chr1:100-200, chr1:100- or chr1:100:T:A, with its start first'))::VARCHAR AS chrom
  FROM (SELECT {{$at}} AS r) WHERE NOT coalesce(len(r.contigs) > 0 AND r.low <= r.high, false)
),
-- A deletion may start before the region, among records and blocks that end before it.
near AS MATERIALIZED (FROM records WHERE end_pos >= (SELECT min(pos) FROM wanted)),
listings AS MATERIALIZED (
  SELECT chrom, pos, end_pos, ref, alt, source_id, rank_at_pos, any_value(id) AS id, list(alt_index) AS numbers
  FROM vcf2pq_split('near') GROUP BY ALL
),
found AS MATERIALIZED (
  SELECT chrom, pos, end_pos, ref, alt, arg_min(id, (source_id, rank_at_pos)) AS id,
    row_number() OVER (ORDER BY list_position({{$at}}['contigs'], chrom), pos, min((source_id, rank_at_pos, list_min(numbers)))) AS allele
  FROM listings SEMI JOIN wanted USING (chrom, pos, end_pos, ref, alt) GROUP BY chrom, pos, end_pos, ref, alt
),
listers AS MATERIALIZED (
  SELECT allele, 3 AS role, chrom, pos, source_id, rank_at_pos, numbers FROM found JOIN listings USING (chrom, pos, end_pos, ref, alt)
),
sequences AS MATERIALIZED (
  SELECT chrom, pos, source_id, rank_at_pos, [i FOR i IN range(1, len(alt) + 1) IF vcf2pq_unspecified(alt[i])] AS numbers
  FROM near WHERE NOT ref_block AND list_bool_or([NOT vcf2pq_symbolic(a) FOR a IN alt])
),
-- The records that speak of each allele: 3 lists it, 2 has others at its position, 1 is a block over it.
witnesses AS MATERIALIZED (
  FROM listers
  UNION ALL
  SELECT allele, 2, chrom, pos, source_id, rank_at_pos, numbers
  FROM found JOIN sequences USING (chrom, pos) ANTI JOIN listers USING (allele, source_id, rank_at_pos)
  WHERE NOT vcf2pq_symbolic(alt)
  UNION ALL
  -- Comparing chrom with = would turn this range join into one that tries every pair.
  SELECT allele, 1, r.chrom, r.pos, source_id, rank_at_pos, []
  FROM found f JOIN near r ON f.pos BETWEEN r.pos AND r.end_pos
  WHERE ref_block AND NOT vcf2pq_symbolic(f.alt) AND starts_with(f.chrom, r.chrom) AND starts_with(r.chrom, f.chrom)
),
-- An allele with one witness has one call for each sample of that source, so its calls need no ranking.
heard AS MATERIALIZED (SELECT *, count(*) OVER (PARTITION BY allele) > 1 AS contested FROM witnesses),
recoded AS NOT MATERIALIZED (
  SELECT contested, allele, role, pos, source_id, rank_at_pos, sample_id, ploidy, phased, phase_marks,
    role = 1 AND coalesce(alt_count > 0{{range .Evidence}} OR {{.}} = 0{{end}}, false) AS unsound,
    vcf2pq_recode(allele1, role, numbers, unsound) AS a1, vcf2pq_recode(allele2, role, numbers, unsound) AS a2,
    [vcf2pq_recode(a, role, numbers, unsound) FOR a IN more_alleles] AS more,
    vcf2pq_copies(a1, a2, more, 1) AS copies, copies + vcf2pq_copies(a1, a2, more, 0) AS called
  FROM (
    -- OFFSET keeps the lower bound beside the scan, where it skips row groups whichever way the join is made.
    FROM read_parquet(vcf2pq_files_in({{.In}}.vcf2pq_calls(), {{$at}}['folders']), hive_partitioning = false)
    WHERE pos <= {{$at}}['high'] AND end_pos >= (SELECT min(pos) FROM wanted) OFFSET 0
  ) JOIN heard USING (chrom, pos, source_id, rank_at_pos)
),
ranked AS (
  FROM recoded WHERE contested
  QUALIFY row_number() OVER (PARTITION BY allele, sample_id
    ORDER BY role = 3 DESC, if(called > 0, role, 0) DESC, copies DESC, called DESC, pos, source_id, rank_at_pos) = 1
),
members AS MATERIALIZED (
  SELECT sample_id, source_id, column_in_file FROM read_parquet({{.In}}.vcf2pq_source_samples(), hive_partitioning = false)
),
people AS MATERIALIZED (
  SELECT sample_id, row_number() OVER (ORDER BY min((source_id, column_in_file))) AS place FROM members GROUP BY sample_id
),
lone AS MATERIALIZED (SELECT allele, source_id FROM heard WHERE NOT contested),
outsiders AS (FROM (SELECT DISTINCT source_id FROM lone) CROSS JOIN people ANTI JOIN members USING (source_id, sample_id)),
verdicts AS (
  FROM recoded JOIN people USING (sample_id) WHERE NOT contested
  UNION ALL BY NAME
  FROM lone JOIN outsiders USING (source_id)
  UNION ALL BY NAME
  FROM (SELECT DISTINCT allele FROM heard WHERE contested) CROSS JOIN people LEFT JOIN ranked USING (allele, sample_id)
)
{{if .HasSamples -}}
SELECT chrom, f.pos, id, ref, alt, sample_id, vcf2pq_genotype(a1, a2, more, ploidy, phased, phase_marks) AS genotype,
  if(called > 0, copies, NULL) AS alt_count, coalesce(called, 0::SMALLINT) AS called_count,
  CASE WHEN role IS NULL THEN 'unknown' WHEN called = 0 THEN 'no-call' WHEN role = 1 THEN 'reference block' ELSE 'called' END AS status
FROM verdicts JOIN found f USING (allele)
ORDER BY allele, place
{{- else -}}
SELECT chrom, pos, id, ref, alt FROM found ORDER BY allele
{{- end}}
