-- A genotype as VCF spells it. The first branch is a shortcut for two copies.
CREATE OR REPLACE MACRO vcf2pq_genotype(a1, a2, more, copies, is_phased, marks) AS CASE
  WHEN copies = 2 AND marks IS NULL
  THEN coalesce(a1::VARCHAR, '.') || if(is_phased, '|', '/') || coalesce(a2::VARCHAR, '.')
  WHEN copies > 0 THEN array_to_string([
    CASE WHEN length(marks) = copies THEN marks[i] WHEN i = 1 THEN '' ELSE coalesce(marks[i - 1], if(is_phased, '|', '/')) END
      || coalesce(CASE i WHEN 1 THEN a1 WHEN 2 THEN a2 ELSE more[i - 2] END::VARCHAR, '.')
    FOR i IN range(1, copies + 1)], '')
END;

-- How many copies of a genotype are the given allele.
CREATE OR REPLACE MACRO vcf2pq_copies(a1, a2, more, allele) AS
  (a1 IS NOT DISTINCT FROM allele)::SMALLINT + (a2 IS NOT DISTINCT FROM allele)::SMALLINT
  + CASE WHEN more IS NULL THEN 0 ELSE len([a FOR a IN more IF a = allele]) END::SMALLINT;

CREATE OR REPLACE MACRO vcf2pq_zygosity(called, copies, alts, alike) AS CASE
  WHEN called = 0 THEN 'missing'
  WHEN called < copies THEN 'partial'
  WHEN alts = 0 THEN 'hom-ref'
  WHEN called = 1 THEN 'hemizygous'
  WHEN alike THEN 'hom-alt'
  ELSE 'het'
END;

CREATE OR REPLACE MACRO vcf2pq_unspecified(allele) AS allele = '<*>' OR allele = '<NON_REF>';
CREATE OR REPLACE MACRO vcf2pq_symbolic(allele) AS regexp_matches(allele, '[<\[\].]');

-- How many trailing bases two alleles share, short of the first base of either.
CREATE OR REPLACE MACRO vcf2pq_shared_end(x, y) AS CASE WHEN strlen(x) < 2 OR strlen(y) < 2 THEN 0 ELSE least(
  length(x), length(y),
  list_position([pair[1] = pair[2] FOR pair IN list_zip(split(reverse(upper(x)), ''), split(reverse(upper(y)), ''))], false)
) - 1 END;

-- The entries of an annotation. A comma ends one only if a bar comes next, since LOFTEE writes commas inside them.
CREATE OR REPLACE MACRO vcf2pq_entries(text) AS split(regexp_replace(text, ',([^,|]*\|)', chr(10) || '\1', 'g'), chr(10));

-- The place in ALT of the allele that an annotation names. VEP drops the first base of an indel's alleles.
CREATE OR REPLACE MACRO vcf2pq_annotated(named, x, ys, vep) AS CASE
  WHEN vep AND list_bool_and([y[1] = x[1] OR y = '*' FOR y IN ys]) AND list_bool_or([length(y) <> length(x) AND y <> '*' FOR y IN ys])
  THEN list_position([CASE WHEN y = '*' THEN y WHEN length(y) = 1 THEN '-' ELSE y[2:] END FOR y IN ys], named)
  ELSE list_position(ys, named)
END;

-- The same for an entry with an ALLELE_NUM, given the place that its name suggests, and the names and numbers of all the
-- record's entries. The numbers go stale when records are split or joined after annotation.
CREATE OR REPLACE MACRO vcf2pq_numbered(named, number, suggested, x, ys, claims) AS CASE
  WHEN number > 0 AND list_max([claim[2] FOR claim IN claims]) <= len(ys)
    AND (contains(upper(ys[number]), upper(named)) OR named = '-' AND length(ys[number]) < length(x) OR vcf2pq_symbolic(ys[number]))
  THEN number
  WHEN len([claim FOR claim IN claims IF claim[1] = named]) = 1 THEN suggested
END;

-- What the spellings of a contig have in common.
CREATE OR REPLACE MACRO vcf2pq_contig_key(contig) AS regexp_replace(regexp_replace(contig, '^chr(.)', '\1'), '^MT$', 'M');

-- The contigs, folders, bases and allele that a region stands for. Each line of known is a contig, a tab and its folder.
-- A list of one element gives a name to a value and stays a constant, which lets DuckDB prune by the result.
CREATE OR REPLACE MACRO vcf2pq_locate(spec, known) AS [
  [{
    contigs: [split_part(line, chr(9), 1) FOR line IN lines],
    folders: ['chrom_part=' || split_part(line, chr(9), 2) FOR line IN lines],
    low: CASE WHEN p['low'] = '' AND (p['colon'] = '' OR p['high'] <> '') THEN 0 ELSE try_cast(replace(p['low'], ',', '') AS BIGINT) END,
    high: CASE WHEN p['high'] = '' AND (p['colon'] = '' OR p['dash'] <> '') THEN 4611686018427387904
      ELSE try_cast(replace(if(p['dash'] = '', p['low'], p['high']), ',', '') AS BIGINT) END,
    ref: p['ref'], alt: p['alt']
  } FOR lines IN [[
    line FOR line IN split(known, chr(10))
    IF vcf2pq_contig_key(split_part(line, chr(9), 1)) = vcf2pq_contig_key(p['braced'] || p['plain'])
  ]]][1]
  FOR p IN [regexp_extract(
    if(contains(chr(10) || known, chr(10) || spec || chr(9)), '{' || spec || '}', spec),
    '^(?:\{(.*)\}|(.*?))(?:(:)(\d{1,3}(?:,\d{3})+|\d*)(?:(-)(\d{1,3}(?:,\d{3})+|\d*)|:([A-Za-z]+):([^:]+))?)?$',
    ['braced', 'plain', 'colon', 'low', 'dash', 'high', 'ref', 'alt'])]
][1];

-- The files in some folders. With none it gives all, since read_parquet needs some.
CREATE OR REPLACE MACRO vcf2pq_files_in(files, folders) AS [
  if(len(found) > 0, found, files)
  FOR found IN [flatten([[file FOR file IN files IF split(file, '/')[-2] = folder] FOR folder IN list_distinct(folders)])]
][1];

-- One row for each real ALT of the records of a table, in its split form.
CREATE OR REPLACE MACRO vcf2pq_split(records) AS TABLE
SELECT * EXCLUDE (shared, symbolic, written) REPLACE (
  if(symbolic, end_pos, pos + greatest(length(ref) - shared, 1) - 1) AS end_pos,
  if(symbolic, ref, upper(left(ref, length(ref) - shared))) AS ref,
  if(symbolic, written, upper(left(written, length(written) - shared))) AS alt)
FROM (
  SELECT *, vcf2pq_symbolic(written) AS symbolic, vcf2pq_shared_end(ref, written) AS shared
  FROM (SELECT *, unnest(alt) AS written, generate_subscripts(alt, 1)::INTEGER AS alt_index FROM query_table(records) WHERE NOT ref_block)
  WHERE NOT vcf2pq_unspecified(written) AND written <> '.'
);

-- An allele number as 1 for the wanted allele and 0 for any other, or NULL if it says nothing.
-- The numbers are those of the allele in a record that lists it (role 3), and else those of <*> and <NON_REF>.
CREATE OR REPLACE MACRO vcf2pq_recode(number, part, named, void) AS CASE
  WHEN number IS NULL OR void THEN NULL
  WHEN number = 0 OR NOT list_contains(named, number) THEN 0
  WHEN part = 3 THEN 1
END;
