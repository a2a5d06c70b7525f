package filter

import (
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// key is what is known of an INFO or FORMAT key. Sources may disagree, so several kinds can be set.
type key struct {
	table                      schema.Table
	name                       string
	flag, integer, float, text bool
	// list says that some source allows it more than one element.
	list bool
}

// cutSection takes INFO/, FORMAT/ or FMT/ off a name.
func cutSection(name string) (t schema.Table, rest string, found bool) {
	for i, prefix := range []string{"INFO/", "FORMAT/", "FMT/"} {
		if len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return schema.Table(min(i, 1)), name[len(prefix):], true
		}
	}
	return 0, name, false
}

// findKey returns the key that a comparison names. As in bcftools, the section can be left out if only one has it.
func (b *binder) findKey(c *comparison) (key, error) {
	t, name, prefixed := cutSection(c.field.text)
	if name == "GT" && (!prefixed || t == schema.Calls) {
		return key{table: schema.Calls, name: name}, nil
	}
	tables := []schema.Table{schema.Variants, schema.Calls}
	if prefixed {
		tables = tables[t : t+1]
	}
	for _, find := range []func(key) ([]key, error){b.declaredKey, b.undeclaredKey} {
		var found []key
		for _, t := range tables {
			keys, err := find(key{table: t, name: name})
			if err != nil {
				return key{}, err
			}
			found = append(found, keys...)
		}
		if len(found) > 1 {
			return key{}, refuse(c.text, "both INFO and FORMAT have %s: write INFO/%[1]s or FMT/%[1]s", name)
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return key{}, b.unknownKey(c, name, tables)
}

func (b *binder) declaredKey(k key) ([]key, error) {
	fields, err := b.Declared(k.table, k.name)
	if len(fields) == 0 {
		return nil, err
	}
	for _, f := range fields {
		c := f.Column()
		k.flag, k.text = k.flag || c.Type == columnar.Flag, k.text || c.Type == columnar.String
		k.integer, k.float = k.integer || c.Type == columnar.Int32, k.float || c.Type == columnar.Double
		k.list = k.list || c.Shape == columnar.List
	}
	return []key{k}, err
}

func (b *binder) undeclaredKey(k key) ([]key, error) {
	found, valued, err := b.Undeclared(k.table, k.name)
	if !found {
		return nil, err
	}
	k.flag, k.integer, k.float, k.text, k.list = !valued, valued, valued, valued, valued
	return []key{k}, err
}

func (b *binder) keyComparison(c *comparison) (*Condition, error) {
	k, err := b.findKey(c)
	if err != nil {
		return nil, err
	}
	samples, elements, err := b.subscripts(c, k)
	if err != nil {
		return nil, err
	}
	var condition *Condition
	if k.table == schema.Calls && k.name == "GT" {
		if elements != nil {
			return nil, refuse(c.text, "the subscript of GT chooses only samples")
		}
		condition, err = b.genotypeComparison(c)
	} else {
		condition, err = b.valueComparison(c, k, elements)
	}
	if err != nil {
		return nil, err
	}
	condition.samples = samples
	return condition, nil
}

func (b *binder) valueComparison(c *comparison, k key, elements indexes) (_ *Condition, err error) {
	valued := k.integer || k.float || k.text
	if !valued && (c.constant.kind != numberToken || c.field.subscripted || c.operator.matches()) {
		return nil, refuse(c.text, "a flag is tested as %s=1 or %[1]s=0", c.field.text)
	}
	var m *matcher
	if !k.text || c.constant.kind == numberToken && (k.integer || k.float) {
		m, err = numericMatcher(c, k.float && !k.integer)
	} else {
		m, err = b.textMatcher(c)
	}
	if err != nil {
		return nil, err
	}
	if k.flag && valued && m.text == nil && m.ofNumber(0) != m.absent {
		return nil, refuse(c.text, "%s is a flag in some sources, where its absence is 0, and not in others: choose some with --source", k.name)
	}
	f := newField(b.schema, k.table, m, b.schema.Keyed(k.table)[k.name]...)
	f.key, f.flag, f.elements = k.name, !valued, elements
	if k.table == schema.Calls {
		if f.beyond = m.dot; !k.list && !strings.ContainsAny(c.field.subscript, ":*") {
			f.elements = indexes{{0, 0}} // bcftools ignores what follows a comma where Number is 1
		}
	}
	return f.condition(), nil
}

// subscripts reads INFO/KEY[ELEMENTS], FORMAT/KEY[SAMPLES] or FORMAT/KEY[SAMPLES:ELEMENTS].
func (b *binder) subscripts(c *comparison, k key) (samples *sampleChoice, elements indexes, err error) {
	text := c.field.subscript
	if k.table == schema.Variants {
		elements, err = subscriptIndexes(c, text)
		return nil, elements, err
	}
	colon := strings.LastIndexByte(text, ':')
	if colon >= 0 {
		if elements, err = subscriptIndexes(c, text[colon+1:]); err != nil {
			return nil, nil, err
		}
		text = text[:colon]
	}
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		samples, err = b.samplesIn(path)
		return samples, elements, err
	}
	numbers, err := subscriptIndexes(c, text)
	switch {
	case numbers == nil:
		return nil, elements, err
	case colon < 0 && k.list:
		return nil, nil, refuse(c.text, "%s is a list: write %[1]s[:%s] for that element of any sample, or %[1]s[%[2]s:] for that sample", c.field.text, text)
	}
	return &sampleChoice{numbers: numbers}, elements, nil
}

func (b *binder) samplesIn(path string) (*sampleChoice, error) {
	ids, err := b.ReadList(path)
	for i := 0; err == nil && i < len(ids); i++ {
		err = b.CheckSample(ids[i])
	}
	return &sampleChoice{names: []*textSet{newTextSet(ids)}}, err
}
