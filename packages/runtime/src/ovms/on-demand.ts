// What a page fetches only for an OVMS config.
export { chooseServable, translateOvms } from '@inferloom/compat/ovms/translate';
export { folderHost, readListing } from './folders';
