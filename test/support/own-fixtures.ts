// Imported first by Playwright's config. Each run writes fixtures to a folder of its own, so that it cannot change
// those that another run is reading. Its workers inherit the variable.
process.env.INFERLOOM_FIXTURES ??= `.cache/fixtures-${process.pid}`;
