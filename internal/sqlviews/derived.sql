{{define "genotypes" -}}
SELECT chrom, pos, c.end_pos, v.id, v.ref, v.alt, v.qual, v.filters, sample_id,
  vcf2pq_genotype(allele1, allele2, more_alleles, ploidy, phased, phase_marks) AS genotype,
  vcf2pq_zygosity(called_count, ploidy, alt_count, vcf2pq_copies(allele1, allele2, more_alleles, allele1) = ploidy) AS zygosity,
  c.* EXCLUDE (chrom, pos, end_pos, ref, alt, sample_id),
  v.* EXCLUDE (chrom, pos, end_pos, id, ref, alt, qual, filters, filtered, ref_block, source_id, rank_at_pos)
FROM {{.In}}.calls c JOIN {{.In}}.variants v USING (chrom, pos, source_id, rank_at_pos)
{{- end}}

{{define "sites" -}}
WITH records AS NOT MATERIALIZED (FROM {{.In}}.variants)
SELECT chrom, pos, end_pos, id, ref, alt, alt_index, * EXCLUDE (chrom, pos, end_pos, id, ref, alt, alt_index, ref_block)
FROM vcf2pq_split('records')
{{- end}}

{{define "alleles" -}}
SELECT chrom, pos, s.end_pos, id, s.ref, s.alt, sample_id,
  vcf2pq_genotype((allele1 = alt_index)::SMALLINT, (allele2 = alt_index)::SMALLINT,
    [(a = alt_index)::SMALLINT FOR a IN more_alleles], ploidy, phased, phase_marks) AS genotype,
  if(called_count > 0, vcf2pq_copies(allele1, allele2, more_alleles, alt_index), NULL) AS alt_count, called_count,
  s.* EXCLUDE (chrom, pos, end_pos, id, ref, alt),
  c.* EXCLUDE (chrom, pos, end_pos, ref, alt, filtered, ref_block, source_id, rank_at_pos, sample_id, alt_count, called_count,
    allele1, allele2, more_alleles, phase_marks)
FROM {{.In}}.calls c JOIN {{.In}}.sites s USING (chrom, pos, source_id, rank_at_pos)
{{- end}}
