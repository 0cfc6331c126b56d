#!/usr/bin/env bats
# The course's pages. tests/examples/course.bats runs the pages and commands that need the starters.
# shellcheck disable=SC2153 # The helpers set COPY.
load ../helpers
load lab
load course

commands_of() { awk '/^```/ { inside = $0 == "```sh"; next } inside' "$@"; }
predictions_of() { grep -oP '^\*\*(Prediction|预测) \K[0-9]+' "$COURSE/$1" | xargs; }

# plan COLUMN: that timetable's minutes, predictions and commands. A learner uses one language.
plan() {
    awk -F ' *[|] *' -v column="$1" '
        /^## /                            { part = substr($0, 4); languages = 0 }
        /^### /                           { languages++ }
        part == "Timetable" && $column + 0 { minutes += $column; planned[$2] }
        !(part in planned)                { next }
        /^\*\*Prediction/                 { predictions++ }
        /^```/                            { inside = $0 == "```sh"; next }
        inside && languages <= 1          { commands++ }
        END                               { print minutes, predictions, commands }' "$COURSE/guide.md"
}

@test "the commands of the guide print what the class is told it will see" {
    enter_a_checkout
    follow_page guide.md without
}

@test "the C exercise's solution builds, survives the race, and is broken by explore" {
    copy_source
    cp -a "$ROOT/docs" "$COPY"
    split_page exercise.md
    cd "$COPY"
    for block in "$BLOCKS"/*.sh; do
        sed -i "s|build/overspend|${BUILD:-build}/overspend|" "$block"
        follow "$block"
    done
    contains "$BODY" OVERSPENT
}

@test "the check before the class prints what it should, in both languages" {
    enter_a_checkout
    for page in before-class.md handout.zh.md; do
        split_page "$page"
        for excerpt in "$BLOCKS"/*.text; do
            follow "${excerpt%.text}.sh"
        done
    done
}

@test "the handouts have the guide's commands and predictions, and no answers" {
    same "$(commands_of "$COURSE/handout.md")" "$(commands_of "$COURSE/guide.md")"
    same "$(commands_of "$COURSE/handout.zh.md" | sed 's/ --lang zh//')" \
        "$(commands_of "$COURSE"/{before-class,guide}.md)"
    same "$(predictions_of handout.md)" "$(predictions_of guide.md)"
    same "$(predictions_of handout.zh.md)" "$(predictions_of guide.md)"
    same "$(grep -E '^\*\*(Answer|答案)|^```diff' "$COURSE"/handout*.md)" ''
    same "$(grep -c '^```text' "$COURSE/handout.md")" 0
}

@test "the talk and the class add up, at the pace that the guide states" {
    local minutes predictions commands column=3
    for length in talk=90 class=180; do
        read -r minutes predictions commands < <(plan "$column")
        column=$((column + 1))
        same "$minutes" "${length#*=}"
        contains "$(<"$COURSE/guide.md")" "${length%=*} has $predictions predictions and $commands commands"
        between $((predictions * 60 / minutes)) 1 6
        between $((commands * 60 / minutes)) 1 9
    done
}

@test "the buttons that the course names are on the page" {
    for name in 'Break it' 'Show me' Matrix 'Reload my program'; do
        contains "$(<"$COURSE/handout.md")" "**$name**"
        grep -rqF "$name" "$ROOT"/lab/{messages/en,page/web}
    done
}

@test "every link in the course leads to a file" {
    while read -r target; do
        [[ -e $COURSE/$target ]] || fail "no such file: $target"
    done < <(grep -oh '](\([^)#]*\)' "$COURSE"/*.md | cut -c 3-)
}
