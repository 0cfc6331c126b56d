#!/usr/bin/env bats
# The catalogue of messages, against the C source that names them.
load ../helpers

catalogue_names() { jq -r 'keys[]' "$ROOT"/lab/messages/en/*.json | sort; }
lab_source() { find "$ROOT/lab" -name '*.c' -exec cat {} + | tr '\n' ' '; }
words_in_quotes() { grep -oP '"\K[a-z_]+(?=")' | sort -u; }

# The source makes these from the name of a condition.
meanings() { printf 'meaning_%s\n' crash frozen normal slow; }

@test "every message in the catalogue is used" {
    contains "$(lab_source)" '"meaning_%s"'
    same "$(comm -23 <(catalogue_names) <(sort <(lab_source | words_in_quotes) <(meanings)))" ''
}

@test "every message that the source names is in the catalogue" {
    local in_calls in_families families
    in_calls=$(lab_source | grep -oP '\b(MESSAGE\(|(SAY|ADVISE)\(history,)\K[^,;]*' | words_in_quotes)
    contains "$in_calls" stale_write
    # A name may also reach its call through a variable or a table. Those are known by their prefix.
    families='mend|note|incomplete|faults|meaning|program|skip|check|two_holders|lease_(ended|not)|deleted'
    in_families=$(lab_source | words_in_quotes | grep -E "^($families)_" | grep -v '_step$' && meanings)
    same "$(comm -13 <(catalogue_names) <(sort -u <<<"$in_calls"$'\n'"$in_families"))" ''
}
