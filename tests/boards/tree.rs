use serde_json::json;

use crate::queens;

#[test]
fn the_nodes_are_the_published_ones() {
    // OEIS A319283, less the root.
    let published =
        [0, 1, 2, 5, 16, 53, 152, 551, 2056, 8393, 35538, 166925, 856188, 4674889, 27358552];
    for (size, nodes) in published.iter().enumerate() {
        assert_eq!(queens(&format!("tree {size} --json")).json(0)["nodes"], nodes.to_string());
    }
}

#[test]
fn each_row_stands_beside_all_placements() {
    let table = queens("tree 8");
    assert!(table.exits(0).contains("    8    1     92  16777216\n2056 nodes"), "{table:?}");
    assert_eq!(table.err, "");
    assert_eq!(queens("tree 3 --piece rook --json").json(0)["rows"], json!(["3", "6", "6"]));
    assert_eq!(queens("tree 4 --place b4 --json").json(0)["rows"], json!(["1", "1", "1", "1"]));
}

#[test]
fn the_trace_tells_each_square_tried() {
    assert_eq!(
        queens("tree 8 --trace --limit 4").exits(0),
        "a8 placed\n  a7 fails: on the column of a8\n  b7 fails: on the major diagonal of a8\n  \
         c7 placed\n"
    );
    let whole = queens("tree 8 --trace");
    let steps = ["placed", "taken back", "solution:", "dead end"]
        .map(|step| whole.out.matches(step).count());
    assert_eq!(steps, [2056, 2056, 92, 644]);
    assert_eq!(queens("tree 8 --trace --json").json(0)["nodes"], "2056");
}

#[test]
fn a_tree_that_would_take_long_says_so_first() {
    assert_eq!(queens("tree 21 --timeout 10ms").says("roughly").says("hours").exits(3), "");
    queens("tree 65").is_refused("the limit is 64");
}

#[test]
fn the_trace_can_draw_each_step() {
    assert_eq!(
        queens("tree 2 --draw --limit 2 --block b2").exits(0),
        "a2 placed\n| Q #\n| . .\n  a1 fails: on the column of a2\n  | Q #\n  | x .\n"
    );
}

#[test]
fn each_sentence_of_the_json_has_an_event() {
    let trace = queens("tree 4 --trace --json").json(0);
    let [steps, events] = ["steps", "events"].map(|list| trace[list].as_array().unwrap());
    assert_eq!((steps.len(), &steps[1]), (events.len(), &json!("a3 fails: on the column of a4")));
    assert_eq!(
        events[1],
        json!({ "kind": "attacked", "square": "a3", "by": "a4", "along": "column", "depth": 1, "columns": [1] })
    );
    let solved = events.iter().filter(|it| it["kind"] == "solved").map(|it| &it["columns"]);
    assert_eq!(json!(solved.collect::<Vec<_>>()), json!([[2, 4, 1, 3], [3, 1, 4, 2]]));
    assert_eq!(queens("tree 4 --limit 3 --json").json(0).get("nodes"), None);
}

#[test]
fn a_picture_has_every_node() {
    let drawn = queens("tree 4 --format svg");
    let marks = ["<circle", "<line", "#a6e3a1", "#ffb4ad"];
    assert_eq!(marks.map(|mark| drawn.exits(0).matches(mark).count()), [17, 16, 2, 4]);
    queens("tree 9 --format svg").is_refused("at most 2500 nodes");
}
