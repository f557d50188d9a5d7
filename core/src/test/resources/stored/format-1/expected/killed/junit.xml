<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="0" name="sanity" skipped="1" tests="2" time="2.491">
    <testsuite errors="0" failures="0" name="native (small)" skipped="1" tests="2" time="2.491" timestamp="2026-12-30T00:02:21Z">
        <properties>
            <property name="agent" value="native"/>
            <property name="model" value="small"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:d4ad0dd889eba4970f0549205ccd59c70673afc0ef7865634c38cfd75875f8c3"/>
        </properties>
        <testcase classname="native (small)" name="shell/add" time="2.491">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="native (small)" name="shell/retry" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <system-out>The run is incomplete: of 2 trials, 0 ended unscored and 1 did not run.
A script stood in for the model.</system-out>
    </testsuite>
</testsuites>
