// React ships as CommonJS, so the test bundles this for the page's import map.
export { Activity, createElement, StrictMode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
export { createRoot } from 'react-dom/client';
