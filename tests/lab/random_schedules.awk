# For each variant on its input, prints `rounds` requests to /api/stage, drawn from `seed`.

# A number below `limit`. rand() would differ between versions of awk.
function draw(limit) {
    seed = seed * 48271 % 2147483647
    return seed % limit
}

function draw_moves(    live, moves, left, request, roll, verb) {
    live = "ABC"
    for (left = 4 + draw(16); left > 0 && live != ""; left--) {
        request = substr(live, 1 + draw(length(live)), 1)
        roll = draw(24)
        verb = roll == 0 ? "kill" : roll <= 5 ? "expire" : "step"
        moves = moves (moves == "" ? "" : ", ") "\"" verb " " request "\""
        if (verb == "kill")
            sub(request, "", live)
    }
    return moves
}

{
    for (round = 0; round < rounds; round++) {
        moves = draw_moves()
        printf "{\"variant\": \"%s\", \"requests\": 3, \"budget\": %d, \"finish\": true, \"moves\": [%s]}\n",
            $1, 100 + 100 * draw(2), moves
    }
}
