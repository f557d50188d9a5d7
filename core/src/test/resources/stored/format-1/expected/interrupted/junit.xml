<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="1" name="sanity" skipped="1" tests="3" time="1.786">
    <testsuite errors="0" failures="1" name="patient (m1, low)" skipped="1" tests="3" time="1.786" timestamp="2026-12-30T00:01:41Z">
        <properties>
            <property name="agent" value="patient"/>
            <property name="model" value="m1"/>
            <property name="reasoning" value="low"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:315374054db8bc89318a3eccadc3dad559a32bd6842daaf2edd2147a255e9c13"/>
        </properties>
        <testcase classname="patient (m1, low)" name="shell/add" time="1.434">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="patient (m1, low)" name="shell/wrong" time="0.352">
            <failure message="1 hidden test failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:3
failed: negative (hidden)
not ok 3 - negative</failure>
            <system-out>status: fail
score: 0.5
public tests: 1/1
hidden tests: 2/3</system-out>
        </testcase>
        <testcase classname="patient (m1, low)" name="shell/retry" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <system-out>The run is incomplete: of 3 trials, 0 ended unscored and 1 did not run.
The hidden tests were in the workspace (legacy mode).</system-out>
    </testsuite>
</testsuites>
