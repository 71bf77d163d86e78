// What a page fetches only for an OVMS config.
export { chooseServable, translateOvms } from '../translate';
export { folderHost, readListing } from './folders';
