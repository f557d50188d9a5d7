<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<testsuites errors="0" failures="1" name="sanity" skipped="1" tests="5" time="2.035">
    <testsuite errors="0" failures="1" name="native (small)" skipped="1" tests="5" time="2.035" timestamp="2026-12-30T00:01:22Z">
        <properties>
            <property name="agent" value="native"/>
            <property name="model" value="small"/>
            <property name="repeat" value="1"/>
            <property name="results_hash" value="blake3:6f5c3744521d5a572fb0e01ef20b7ea4a400cebd91dff06fc676b1cc5b40503b"/>
        </properties>
        <testcase classname="native (small)" name="scripted" time="1.485">
            <system-out>status: pass
score: 1
assertions: 8/8
latency: 0.41 s (provider 0.20 s, tools 0.15 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="failing" time="0.222">
            <failure message="the response should contain &quot;goodbye&quot;; the response is &quot;Hello.&quot;" type="wording">owner: agent
evidence: case-failing/validation.log:4
failed: response_contains
expected: the response should contain "goodbye"
actual: the response is "Hello."
hint: Only wording failed. If the answer is right in other words, accept those with any_of, or test its meaning with judge.</failure>
            <system-out>status: fail
score: 0.25
assertions: 1/2
latency: 0.16 s (provider 0.03 s, tools 0.10 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="waiting" time="0.133">
            <system-out>status: pass
score: 1
assertions: 1/1
latency: 0.09 s (provider 0.02 s, tools 0.05 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="recorded" time="0.195">
            <system-out>status: pass
score: 1
assertions: 3/3
latency: 0.14 s (provider 0.09 s, tools 0.05 s)</system-out>
        </testcase>
        <testcase classname="native (small)" name="live-only" time="0.000">
            <skipped message="its mode is live, and this run is mock"/>
        </testcase>
        <system-out>Scripts or recordings stood in for the model.</system-out>
    </testsuite>
</testsuites>
