<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="0" name="sanity" skipped="5" tests="8" time="2.186">
    <testsuite errors="0" failures="0" name="scripted_r1" skipped="1" tests="2" time="1.731" timestamp="2026-12-30T00:01:51Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:ed8580c8c1ab42ebd338e9e27a672b0dfabb7771589180fdecc5cc39ba0a1c1d"/>
        </properties>
        <testcase classname="scripted_r1" name="shell/add" time="1.731">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted_r1" name="shell/retry" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <system-out>The run is incomplete: of 2 trials, 0 ended unscored and 1 did not run.</system-out>
    </testsuite>
    <testsuite errors="0" failures="0" name="scripted_r2" skipped="2" tests="2" time="0.000" timestamp="2026-12-30T00:01:51Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="repeat" value="2"/>
            <property name="results_hash" value="blake3:af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"/>
        </properties>
        <testcase classname="scripted_r2" name="shell/add" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <testcase classname="scripted_r2" name="shell/retry" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <system-out>The run is incomplete: of 2 trials, 0 ended unscored and 2 did not run.</system-out>
    </testsuite>
    <testsuite errors="0" failures="0" name="reference_r1" skipped="0" tests="2" time="0.455" timestamp="2026-12-30T00:01:51Z">
        <properties>
            <property name="agent" value="reference"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:ec5fbe22f55db79f260f6c4fb54b1ea0247a2a5d75eea8989ad5f032efdead22"/>
        </properties>
        <testcase classname="reference_r1" name="shell/add" time="0.218">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="reference_r1" name="shell/retry" time="0.237">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
    </testsuite>
    <testsuite errors="0" failures="0" name="reference_r2" skipped="2" tests="2" time="0.000" timestamp="2026-12-30T00:01:51Z">
        <properties>
            <property name="agent" value="reference"/>
            <property name="repeat" value="2"/>
            <property name="results_hash" value="blake3:af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262"/>
        </properties>
        <testcase classname="reference_r2" name="shell/add" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <testcase classname="reference_r2" name="shell/retry" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <system-out>The run is incomplete: of 2 trials, 0 ended unscored and 2 did not run.</system-out>
    </testsuite>
</testsuites>
