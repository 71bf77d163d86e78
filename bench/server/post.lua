-- For wrk: posts the file that is its first argument, with the second as its type, and prints one line of JSON.
function init(args)
  wrk.method = "POST"
  wrk.body = assert(io.open(args[1], "rb")):read("*a")
  wrk.headers["Content-Type"] = args[2]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"perSecond": %f, "medianMs": %f, "p99Ms": %f, "failed": %d}',
    summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
