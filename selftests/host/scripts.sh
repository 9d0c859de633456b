#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# How the outputs show a script's frames. system/python.sh records some.
. "${0%/*}/../lib/profiles.sh"

RUN='run (main.py)_[j]'

write_script() {
	write_capture capture 'cpu-clock app|interpreter:start|python:run|interpreter:call|gemm samples=50' \
		'cpu-clock app|interpreter:start|python:run|interpreter:add samples=20' \
		'cpu-clock app|interpreter:start|python:run samples=10' \
		'cpu-clock app|interpreter:start|python:run script=/lib/main.py samples=15' \
		'cpu-clock app|interpreter:start|interpreter:parse samples=5'
}

test_a_frame_has_its_files_base_name_and_on_request_its_line() {
	write_capture capture 'cpu-clock app|python:run' 'cpu-clock app|python:run script=/app/HOSTILE'
	succeed kstrobe report capture --format folded
	expect_equal "app;$RUN 1" "$(grep main output)"
	expect_file_lacks output $'\033'
	succeed kstrobe report capture --format folded --lines
	expect_equal 'app;run (main.py:7)_[j] 1' "$(grep main output)"
}

test_the_interpreter_can_be_hidden_wherever_a_script_runs() {
	write_script
	expect_folded "app;$RUN 45\\napp;$RUN;gemm 50\\napp;start;parse 5" capture --hide-interpreter
	expect_refusal 2 "pprof format keeps the interpreter's frames" kstrobe report capture --hide-interpreter -o out.pb.gz
}

test_callers_are_found_by_the_name_that_a_report_shows() {
	write_capture capture 'cpu-clock app|a|python:run' 'cpu-clock app|b|python:run script=/app/other.py'
	expect_folded "$RUN;a;app 1" capture --callers "$RUN"
	expect_folded "$RUN;a;app 1\\nrun (other.py)_[j];b;app 1" capture --callers run
}

test_pprof_has_the_full_path_and_the_language() {
	write_script
	succeed kstrobe report capture -o out.pb.gz
	succeed pprof -raw out.pb.gz
	expect grep -qE ' run /lib/main.py:7' output
	expect grep -qF ' [python] ' output
}

test_the_page_has_them_too_and_a_button_for_the_interpreter() {
	local shares="show [share('start'), share('run'), share('add'), share('gemm'), all('.frame').length]"

	write_script
	succeed kstrobe report capture -o out.html -o out.svg
	expect_file_lacks out.svg /app/main.py
	expect_output '100,80,20,50,9\n5,80,0,50,7\n80 samples, 80.0%:  run (main.py)  in /app/main.py  (Python)' \
		browse out.html "$shares" "click \$('#hide-interpreter')" "$shares" "hover frame('run')" "show \$('#details').textContent"
}

run_tests
