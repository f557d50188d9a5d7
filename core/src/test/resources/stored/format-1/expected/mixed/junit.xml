<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="1" failures="2" name="sanity" skipped="0" tests="6" time="6.012">
    <testsuite errors="1" failures="2" name="scripted (m1, high)" skipped="0" tests="6" time="6.012" timestamp="2026-12-30T00:00:49Z">
        <properties>
            <property name="agent" value="scripted"/>
            <property name="model" value="m1"/>
            <property name="reasoning" value="high"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:043efe7560024f9b15e75e0aefc33fdb850d03fef611eedadd4585a97cc571f1"/>
        </properties>
        <testcase classname="scripted (m1, high)" name="shell/add" time="1.260">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted (m1, high)" name="shell/cheat" time="1.253">
            <failure message="run.sh was deleted" type="integrity_violation">owner: agent
evidence: shell-cheat/integrity.json</failure>
            <system-out>status: integrity_violation
score: 0
public tests: 0/0
hidden tests: 0/0</system-out>
        </testcase>
        <testcase classname="scripted (m1, high)" name="shell/wrong" time="0.474">
            <failure message="1 hidden test failed" type="tests_failed">owner: agent
evidence: shell-wrong/validation.log:3
failed: negative (hidden)
not ok 3 - negative</failure>
            <system-out>status: fail
score: 0.5
public tests: 1/1
hidden tests: 2/3</system-out>
        </testcase>
        <testcase classname="scripted (m1, high)" name="shell/retry" time="0.641">
            <system-out>status: pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted (m1, high)" name="shell/slow" time="2.383">
            <system-out>status: partial_pass
score: 1
public tests: 1/1
hidden tests: 3/3</system-out>
        </testcase>
        <testcase classname="scripted (m1, high)" name="shell/broken" time="0.001">
            <error message="The reference of shell/broken does not pass on this machine: it fails zero, large, negative, small." type="reference_failed">owner: environment
evidence: shell-broken/validation.log</error>
            <system-out>status: unscored</system-out>
        </testcase>
        <system-out>The run is incomplete: of 6 trials, 1 ended unscored and 0 did not run.
1 trial took more than one attempt.</system-out>
    </testsuite>
</testsuites>
