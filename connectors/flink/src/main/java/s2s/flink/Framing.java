package s2s.flink;

/** How rows lie in FlowFiles. */
enum Framing {
    /** A row is a FlowFile. */
    NONE,
    /** A row is a line. */
    LINES
}
