#!/usr/bin/env bats
# The course's commands that need the starters. tests/lab/course.bats runs the others.
load ../helpers
load ../lab/lab
load ../lab/course

@test "each starter, and each stage of mending it, has the verdicts that the guide promises" {
    enter_a_checkout
    follow_page guide.md with
    follow_page stages.md with
}

@test "the starters and the real Redisson show what the page on the articles says" {
    enter_a_checkout
    follow_page articles.md with
}
