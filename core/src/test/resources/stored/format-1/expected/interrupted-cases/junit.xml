<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="1" name="sanity" skipped="3" tests="5" time="3.073">
    <testsuite errors="0" failures="1" name="native (small)" skipped="3" tests="5" time="3.073" timestamp="2026-12-30T00:02:07Z">
        <properties>
            <property name="agent" value="native"/>
            <property name="model" value="small"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:5fe2987ec441f1cbf22e63f8d8b2bc63d25382e1f265c06133a1c8c162132b6e"/>
        </properties>
        <testcase classname="native (small)" name="scripted" time="2.696">
            <system-out>status: pass
score: 1
assertions: 8/8
latency: 0.84 s (provider 0.39 s, tools 0.34 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="failing" time="0.377">
            <failure message="the response should contain &quot;goodbye&quot;; the response is &quot;Hello.&quot;" type="wording">owner: agent
evidence: case-failing/validation.log:4
failed: response_contains
expected: the response should contain "goodbye"
actual: the response is "Hello."
hint: Only wording failed. If the answer is right in other words, accept those with any_of, or test its meaning with judge.</failure>
            <system-out>status: fail
score: 0.25
assertions: 1/2
latency: 0.25 s (provider 0.06 s, tools 0.15 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="waiting" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <testcase classname="native (small)" name="recorded" time="0.000">
            <skipped message="not run"/>
        </testcase>
        <testcase classname="native (small)" name="live-only" time="0.000">
            <skipped message="its mode is live, and this run is mock"/>
        </testcase>
        <system-out>The run is incomplete: of 5 trials, 0 ended unscored and 2 did not run.
Scripts or recordings stood in for the model.</system-out>
    </testsuite>
</testsuites>
