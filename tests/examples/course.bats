#!/usr/bin/env bats
# The course's pages and commands that need the starters. tests/lab/course.bats runs the others.
load ../helpers
load ../lab/lab
load ../lab/course

@test "each starter, and each stage of mending it, has the verdicts that the guide promises" {
    enter_a_checkout
    follow_page guide.md with
    # The last command checked the pattern to take home.
    same "$(grep -E 'two-holders|foreign-release|leaked-lock' <<<"$BODY")" ''
    follow_page stages.md
}

@test "each command shows what the page on the articles says" {
    enter_a_checkout
    follow_page articles.md
}
