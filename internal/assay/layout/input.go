package layout

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
)

// Input is a file to read.
type Input struct {
	// Path is where the bytes are now, perhaps in an archive under another name.
	Path string
	// Name is the name the file came with. Errors use it, and salmon's sample is read from it: "S1/quant.sf".
	Name string
}

// Inputs lists the files that an argument stands for: a file, a salmon folder, or a folder of salmon folders.
func Inputs(argument string) ([]Input, error) {
	absolute, err := filepath.Abs(argument)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(argument)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		name := filepath.Base(absolute)
		if quantSample(name) == "" {
			name = path.Join(filepath.Base(filepath.Dir(absolute)), name)
		}
		return []Input{{Path: argument, Name: name}}, nil
	}
	if quant, ok := quantIn(argument); ok {
		return Inputs(quant)
	}
	entries, err := os.ReadDir(argument)
	if err != nil {
		return nil, err
	}
	var inputs []Input
	for _, entry := range entries {
		if quant, ok := quantIn(filepath.Join(argument, entry.Name())); ok {
			inputs = append(inputs, Input{Path: quant, Name: path.Join(entry.Name(), filepath.Base(quant))})
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s: neither this folder nor those in it hold a quant.sf; name the files to add", argument)
	}
	return inputs, nil
}

func quantIn(folder string) (string, bool) {
	for _, name := range []string{"quant.sf", "quant.sf.gz"} {
		file := filepath.Join(folder, name)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, true
		}
	}
	return "", false
}
