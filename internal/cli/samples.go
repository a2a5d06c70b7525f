package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/internal/lines"
)

// SampleFlags is -s and -S.
type SampleFlags struct {
	flags      *pflag.FlagSet
	list, file string
}

// Bind adds the flags to a set.
func (s *SampleFlags) Bind(flags *pflag.FlagSet) {
	s.flags = flags
	flags.StringVarP(&s.list, "samples", "s", "", "keep the samples in this comma `list`, or with a leading ^ all others")
	flags.StringVarP(&s.file, "samples-file", "S", "", "the same from a `file`, one name a line")
}

// Names returns the names, nil if neither flag was given, and whether they are the ones to leave out.
func (s *SampleFlags) Names() (names []string, exclude bool, err error) {
	switch listed, filed := s.flags.Changed("samples"), s.flags.Changed("samples-file"); {
	case listed && filed:
		return nil, false, Usagef("give -s or -S, not both")
	case listed:
		list, exclude := strings.CutPrefix(s.list, "^")
		if list == "" {
			return nil, false, Usagef("-s names no sample")
		}
		return strings.Split(list, ","), exclude, nil
	case filed:
		path, exclude := strings.CutPrefix(s.file, "^")
		names = []string{}
		err = lines.ReadFile(path, func(line string) error {
			name, _, _ := strings.Cut(strings.TrimSpace(line), "\t") // bcftools allows a second column
			names = append(names, strings.TrimSpace(name))
			return nil
		})
		if err == nil && len(names) == 0 && !exclude {
			err = fmt.Errorf("%s names no sample", path)
		}
		return names, exclude, err
	}
	return nil, false, nil
}
