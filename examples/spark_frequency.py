"""Allele frequencies among the samples that have a measurement, and its mean in carriers and in the others.

    spark-submit examples/spark_frequency.py my.store chr1 1000000 1100000 lipids LDL

It is for a cohort that was called together, in which every sample has a call at every record.
For one file per sample, use region --freq, which also reads reference blocks.
"""

import argparse
import csv
import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

ALLELE = ["chrom", "pos", "source_id", "rank_at_pos", "number", "ref", "allele"]


def frequencies(spark, store, partition, start, end, assay, feature):
    """One row for each ALT allele of the records that overlap start to end."""
    measured = (
        spark.read.parquet(f"{store}/assays/{assay}")
        .where((F.col("feature") == feature) & F.col("value").isNotNull())
        .groupBy("sample_id")  # a sample may have been measured several times
        .agg(F.avg("value").alias("value"))
    )
    # chrom_part prunes folders, and pos and end_pos prune row groups and pages.
    calls = spark.read.parquet(f"{store}/calls").where(
        (F.col("chrom_part") == partition) & (F.col("pos") <= end) & (F.col("end_pos") >= start) & (F.col("called_count") > 0)
    )
    # alt_count pools all ALTs, so each allele's copies are counted from the genotype.
    genotype = F.concat(F.array("allele1", "allele2"), F.coalesce("more_alleles", F.array()))
    alleles = (
        calls.select("*", F.posexplode("alt").alias("number", "allele"))
        .where(~F.col("allele").isin("<*>", "<NON_REF>"))
        .withColumn("copies", F.size(F.filter(genotype, lambda called: called == F.col("number") + 1)))
    )
    return (
        alleles.join(F.broadcast(measured), "sample_id")
        .groupBy(ALLELE)
        .agg(
            (F.sum("copies") / F.sum("called_count")).alias("frequency"),
            F.count_if(F.col("copies") > 0).alias("carriers"),
            F.avg(F.when(F.col("copies") > 0, F.col("value"))).alias("carrier_mean"),
            F.avg(F.when(F.col("copies") == 0, F.col("value"))).alias("other_mean"),
        )
        .orderBy(ALLELE)
        .drop("source_id", "rank_at_pos", "number")
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store", help="a folder, or a URL that Spark reads, such as s3a://bucket/my.store")
    parser.add_argument("partition", help="the chromosome as the folders spell it: chr1, even if the VCF has 1")
    parser.add_argument("start", type=int)
    parser.add_argument("end", type=int)
    parser.add_argument("assay")
    parser.add_argument("feature")
    result = frequencies(SparkSession.builder.getOrCreate(), **vars(parser.parse_args()))
    out = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    out.writerow(result.columns)
    out.writerows(result.collect())


if __name__ == "__main__":
    main()
