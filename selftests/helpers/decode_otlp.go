// SPDX-License-Identifier: GPL-2.0-only

// Reads an OTLP request of profiles from standard input with the OpenTelemetry Collector's own decoder. It prints a line
// for each sample: the type, the resource's and the sample's attributes, the frames from the root on, and the value, with
// tabs between them. An index that is out of range makes it panic.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/pdata/pprofile"
)

func frames(tables pprofile.ProfilesDictionary, sample pprofile.Sample) string {
	var names []string

	for _, location := range tables.StackTable().At(int(sample.StackIndex())).LocationIndices().All() {
		tables.MappingTable().At(int(tables.LocationTable().At(int(location)).MappingIndex()))
		for _, line := range tables.LocationTable().At(int(location)).Lines().All() {
			name := tables.FunctionTable().At(int(line.FunctionIndex())).NameStrindex()
			names = append(names, tables.StringTable().At(int(name)))
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ";")
}

func printProfile(tables pprofile.ProfilesDictionary, resource []string, profile pprofile.Profile) {
	text := func(index int32) string { return tables.StringTable().At(int(index)) }

	for _, sample := range profile.Samples().All() {
		tags := slices.Clone(resource)
		for _, index := range sample.AttributeIndices().All() {
			attribute := tables.AttributeTable().At(int(index))
			tags = append(tags, text(attribute.KeyStrindex())+"="+attribute.Value().AsString())
		}
		slices.Sort(tags)
		fmt.Printf("%s/%s\t%s\t%s\t%d\n", text(profile.SampleType().TypeStrindex()), text(profile.SampleType().UnitStrindex()),
			strings.Join(tags, ","), frames(tables, sample), sample.Values().At(0))
	}
}

func main() {
	body, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	request, err := (&pprofile.ProtoUnmarshaler{}).UnmarshalProfiles(body)
	if err != nil {
		log.Fatal(err)
	}
	for _, process := range request.ResourceProfiles().All() {
		var resource []string
		for key, value := range process.Resource().Attributes().All() {
			resource = append(resource, key+"="+value.AsString())
		}
		for _, scope := range process.ScopeProfiles().All() {
			for _, profile := range scope.Profiles().All() {
				printProfile(request.Dictionary(), resource, profile)
			}
		}
	}
}
