<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="2" name="sanity" skipped="0" tests="3" time="1.667">
    <testsuite errors="0" failures="2" name="scripted" skipped="0" tests="3" time="1.667" timestamp="2026-12-30T00:00:43Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:0177c3b7e7d7200660a958be2e08008ae01374cbcaf162be9ad5c9c11ce8cc85"/>
        </properties>
        <testcase classname="scripted" name="shell/add" time="1.203">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted" name="shell/cheat" time="0.275">
            <failure message="run.sh was deleted" type="integrity_violation">owner: agent
evidence: shell-cheat/integrity.json</failure>
            <system-out>status: integrity_violation
score: 0
public tests: 0/0
hidden tests: 0/0</system-out>
        </testcase>
        <testcase classname="scripted" name="shell/wrong" time="0.189">
            <failure message="1 hidden test failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:3
failed: negative (hidden)
not ok 3 - negative</failure>
            <system-out>status: fail
score: 0.5
public tests: 1/1
hidden tests: 2/3</system-out>
        </testcase>
    </testsuite>
</testsuites>
