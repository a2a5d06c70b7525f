package vcf

import (
	"bytes"
	"strings"
)

// Subfields returns the names of the parts of an annotation such as VEP's CSQ or SnpEff's ANN, in their order,
// from the Description of its key. It returns nil if the description lists none.
//
//	Consequence annotations from Ensembl VEP. Format: Allele|Consequence|IMPACT|SYMBOL
//	Functional annotations: 'Allele | Annotation | Annotation_Impact | Gene_Name'
//
// The key's value has one entry per consequence, separated by commas, and an entry's parts are separated by bars.
func Subfields(description string) []string {
	bar := strings.IndexByte(description, '|')
	if bar < 0 {
		return nil
	}
	colon := strings.LastIndexByte(description[:bar], ':')
	if colon < 0 {
		return nil
	}
	list := strings.TrimSpace(description[colon+1:])
	if quoted, ok := strings.CutPrefix(list, "'"); ok {
		list, _, _ = strings.Cut(quoted, "'")
	}
	names := strings.Split(list, "|")
	for i := range names {
		names[i] = strings.Trim(names[i], ` "`)
	}
	if strings.Count(names[0], "(") != strings.Count(names[0], ")") {
		return nil // SnpEff's old EFF, whose parts are nested
	}
	return names
}

// Bracketed reports whether each entry of an annotation is written in brackets, which belong to none of its parts.
func Bracketed(key string) bool { return key == "LOF" || key == "NMD" || key == "FUNCOTATION" }

// Subfield returns the part of an entry with the given index, which is empty if the entry has too few.
func Subfield(entry []byte, index int) []byte {
	for ; index > 0; index-- {
		bar := bytes.IndexByte(entry, '|')
		if bar < 0 {
			return nil
		}
		entry = entry[bar+1:]
	}
	part, _, _ := bytes.Cut(entry, []byte("|"))
	return part
}
