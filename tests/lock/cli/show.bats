#!/usr/bin/env bats
# dlock show and dlock break.
# shellcheck disable=SC2153 # The helpers set STATUS.
load ../../helpers
load dlock

@test "show and a busy run name the host, the process, the time left and the token" {
    use_redis
    dlock show nightly
    same "$STATUS $BODY" '0 nightly is free'
    dlock show --json nightly
    json_is '[.name, .held, .owner, .token]' '["nightly",false,null,null]'

    start_job
    token=$(redis get 'redisson_lock_token:{nightly}')
    dlock show nightly
    contains "$BODY" "nightly is held by $(redis hkeys nightly) (host $HOSTNAME, process $DLOCK_PID), for "
    contains "$BODY" " s more unless it renews, with token $token"
    dlock run nightly -- true
    exited 75 "(host $HOSTNAME, process $DLOCK_PID), for "
    dlock show --json nightly
    json_is '[.held, .host, .pid, .remaining_ms > 0]' "[true,\"$HOSTNAME\",$DLOCK_PID,true]"
    contains "$BODY" "\"token\":$token}"
    finish_job
}

@test "another library's lock is shown without a host, and its text stays text" {
    use_redis
    redis hset nightly 'c0ffee:17' 1
    dlock show nightly
    same "$BODY" 'nightly is held by c0ffee:17, with no end that the server can name'
    redis set other $'me@example\e[2J"' px 600000
    dlock show other
    contains "$BODY" 'other is held by me@example\x1b[2J", for '
    dlock show --json other
    json_is '[.owner, .host]' '["me@example\u001b[2J\"",null]'
}

@test "break frees a lock only for the owner that has it" {
    use_redis
    redis hset nightly 'c0ffee:17' 2
    dlock break --owner 'c0ffee:1' nightly
    exited 1 'nightly is not held by c0ffee:1, so nothing was changed'
    redis_says 1 exists nightly
    dlock break --owner ' c0ffee:17 ' nightly
    exited 0
    redis_says 0 exists nightly
    dlock break --owner 'c0ffee:17' nightly
    exited 1
}
