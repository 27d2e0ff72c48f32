"""A record as other programs would write it. Shares no code with the readers."""

import json

from toolkit.replay import Timeline

OLD_ALPHABET = "".join(map(chr, range(32, 127))) + "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá"  # noqa: RUF001
ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + "".join(map(chr, range(192, 256))) + "¤¾"
WORDS = {"U": "up", "R": "right", "D": "down", "L": "left"}


def steps(record):
    """Each tile, with the slide before it, or with None in the opening."""
    return [(None, tile) for tile in record.start] + [(move.direction, move.spawns[0]) for move in record.moves]


def verse(record):
    text = "{}x{}-1_".format(*record.shape)
    for number, (slide, (row, col, value)) in enumerate(steps(record)):
        time = number * 7919 % 2048
        bits = "UDLR".index(slide or "U") + 4 * (value == 4) + 16 * col + 128 * row + 1024 * time
        text += ALPHABET[bits // 128**2] + ALPHABET[bits // 128 % 128] + ALPHABET[bits % 128]
    return text


def verse_old(record):
    codes = (32 * "URDL".index(slide or "U") + 16 * (v == 4) + 4 * col + row for slide, (row, col, v) in steps(record))
    size = "" if record.shape == (4, 4) else "{}x{}".format(*record.shape)
    return f"replay_{size}" + "".join(OLD_ALPHABET[code] for code in codes)


def nctu(record, hints=False):
    rules, text, board = record.rules, "", record.rules.empty_board(4, 4)
    ranks = [rules.tiles.rank(value) for value in record.dealt] + [1]
    for number, (slide, (row, col, _)) in enumerate(steps(record)):
        if slide:
            after = rules.slide(board, slide)
            reward, board = rules.score(after.board, after.points) - rules.score(board), after.board
            text += f"#{slide}" + f"[{reward}]" * bool(reward) + "(2)" * (number % 3 == 0)
        placed = board.with_ranks({(row, col): ranks[number]})
        reward, board = rules.score(placed) - rules.score(board), placed
        text += f"{4 * row + col:X}{ranks[number]}" + f"{min(ranks[number + 1], 4)}" * hints
        text += f"[{reward}]" * bool(reward)
    return f"slide:place@1664268135202|{text}|place@1664268135210\n"


def android_position(board, score, plies):
    return {"plyNumber": plies, "pieces": [rank for row in board.ranks for rank in row], "score": score}


def android_plies(record):
    for slide, (row, col, value) in steps(record):
        if slide:
            yield {"seconds": 1, "moves": [{"move": "one"}], "player": "user", "ply": WORDS[slide]}
        tile = {"piece": value.bit_length() - 1, "square": {"x": col, "y": row}}
        yield {"seconds": 1, "moves": [{"move": "place", "first": tile}]}


def android(record, score_divisor=1):
    last, plies = Timeline(record, progress=False)[-1], list(android_plies(record))
    final = android_position(last.board, last.score // score_divisor, len(plies))
    head = {"note": "", "finalBoard": final, "type": "org.andstatus.game2048:GameRecord:2"}
    return json.dumps(head) + "\n" + "".join(map(json.dumps, plies)) + "\n"


def halfrost(record):
    frames = list(Timeline(record, progress=False))
    ways = [*("UDLR".index(move.direction) for move in record.moves), -1]
    cards = [*(record.rules.tiles.rank(move.spawns[0].value) for move in record.moves), -1]
    listed = [
        {"board": frame.board.ranks, "next": card, "move": way, "score": frame.score}
        for frame, card, way in zip(frames, cards, ways, strict=True)
    ]
    totals = {"final_score": frames[-1].score, "max_tile": frames[-1].board.max_tile, "moves": len(record.moves)}
    return json.dumps({"seed": 1, **totals, "steps": listed})


def actions(record):
    for slide, (row, col, value) in steps(record):
        yield from ["URDL".index(slide)] if slide else []
        yield 2 * (4 * row + col) + (value == 4)


def history(record):
    return f"{list(actions(record))}\n"


def playthrough(record):
    last, lines = Timeline(record, progress=False)[-1], ["game: 2048", "", "GameType.long_name = '2048'"]
    lines += [f"\n# State {number}\naction: {action}" for number, action in enumerate(actions(record))]
    lines += ["", *("# " + "".join(f"{value:5}" for value in row) for row in last.board.values)]
    return "\n".join([*lines, f"History() = {list(actions(record))}", f"Returns() = [{last.score}]", ""])
