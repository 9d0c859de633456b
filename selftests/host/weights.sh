#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What a sample weighs in each output, and which samples may be added up.
. "${0%/*}/../lib/profiles.sh"

test_a_counter_goes_by_its_period_in_every_output() {
	write_capture faults 'page-faults app|often amount=40 samples=100' 'page-faults app|seldom amount=1 samples=100 tid=11'
	expect_folded 'app;often 4000\napp;seldom 100' faults
	expect_folded 'app;often 100\napp;seldom 100' faults --weight count

	succeed kstrobe report faults -o a.txt -o a.svg -o a.html -o a.pb.gz
	expect_file a.txt 'page-faults: 4100 events.* 97.56% +97.56% +4000  often\n'
	expect_file a.svg '>often \(4000 events, 97.56%\)'
	succeed pprof -top a.pb.gz
	expect_prints 'Type: page-faults.* 4000 97.56% [^\n]* often\n'
	expect_output '97.6%97.6%often' browse a.html "show \$('tbody tr').textContent"

	write_capture even 'page-faults app|often amount=1 samples=100' 'page-faults app|seldom amount=1 samples=100 tid=11'
	succeed kstrobe diff even faults
	expect_prints '50.00% +97.56% +\+47.56 [^\n]* often\n'
}

test_captures_of_different_rates_are_merged_by_their_time() {
	write_capture slow --length 10 'cpu-clock app|long amount=50000000 samples=200'
	write_capture fast --start 10 'cpu-clock app|short samples=1000'
	expect_folded 'app;long 10000000\napp;short 1000000' slow fast
	expect_folded 'app;long 200' slow
}

test_what_captures_have_in_common_counts_once() {
	write_capture early --length 10 'cpu-clock app|work samples=100'
	write_capture late --start 5 --length 10 'cpu-clock app|work samples=100'
	expect_folded 'app;work 150' early late late
	cat late early | expect_folded 'app;work 150' -

	write_capture early --length 10 'off-cpu app|wait amount=10000000000'
	write_capture late --start 5 --length 10 'off-cpu app|wait amount=10000000000'
	expect_folded 'app;wait;[sleeping] 15000000' early late
	expect_folded 'app;wait;[sleeping] 1' early late --weight count
}

test_unlike_units_are_kept_apart_or_refused() {
	write_capture mixed --length 2 'page-faults app|touch amount=7 samples=10' 'off-cpu app|wait samples=20 tid=11'
	expect_folded 'app;touch 70' mixed -e page-faults
	expect_refusal 1 'would add up page-faults \(events\) and off-cpu \(us\)' kstrobe report mixed --format folded

	succeed kstrobe report mixed -o a.svg -o a.pb.gz
	expect_file a.svg '>all \(70 events, 100.00%\).*>all \(20000 us, 100.00%\)'
	expect_output '70 events matched (100.0%)\n20 ms of off-cpu\n0 µs matched (0.0%)' \
		browse a.svg 'key /' 'type touch' "show text('#matched')" "show pick('#event', 'off-cpu')" "show text('#matched')"
	succeed pprof -sample_index=page-faults -top a.pb.gz
	expect_prints ' of 70 total'
	succeed pprof -sample_index=off-cpu -top a.pb.gz
	expect_prints ' of 20ms total'

	write_capture ticks --length 2 'cpu-clock app|work samples=20'
	write_capture sleeps --length 2 'off-cpu app|wait samples=20'
	expect_refusal 1 'the first profile has CPU time and the second has off-cpu' kstrobe diff ticks sleeps
	expect_refusal 1 'has both page-faults and off-cpu; choose one event with -e' kstrobe diff sleeps mixed
}

test_a_graph_and_a_difference_tell_of_losses() {
	write_capture lossy --lost 60 'cpu-clock app|work samples=40'
	succeed kstrobe report lossy --format svg
	expect_prints '60 of 100 samples were lost'
	succeed kstrobe report lossy --format svg --time 500ms-
	expect_prints '60 samples were lost before the filters'
	succeed kstrobe report lossy --format svg --match nothing
	expect_prints '60 samples were lost before the filters'
	succeed kstrobe diff lossy lossy
	expect_prints '^Before: [^\n]*60 of 100 samples were lost\n'
}

test_a_range_may_be_of_the_times_that_script_prints() {
	write_capture ticks --length 10 'cpu-clock app|work samples=100'
	succeed kstrobe script ticks --time 102.000000-102.500000
	expect_equal '102.000000: 102.500000:' "$(grep -o '10[0-9.]*:' output | sed -n '1p;$p' | xargs)"
	expect_folded 'app;work 6' ticks --time 102,102.5
	expect_folded 'app;work 5' ticks --time 2-2.5
	expect_folded '' ticks --time 2,2.5
	expect_says '--time was read as timestamps'
}

run_tests
