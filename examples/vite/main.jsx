import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import Photo from './photo.jsx';

createRoot(document.querySelector('main')).render(
  <StrictMode>
    <Photo />
  </StrictMode>,
);
