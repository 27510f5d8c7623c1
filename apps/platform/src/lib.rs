//! System calls and start-up for apps.
